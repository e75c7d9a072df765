import { Upload } from "lucide-react";
import { type ReactElement, useRef } from "react";
import { IconButton } from "../ui/icon-button.tsx";

/** A file's text with its own bytes, a byte order mark included. */
export async function readNote(file: File): Promise<{ title: string; content: string }> {
  const bytes = await file.arrayBuffer();
  try {
    const content = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    return { title: file.name.replace(/(?<=.)\.\w+$/, ""), content };
  } catch {
    throw new Error(`${file.name} is not UTF-8 text, so nothing was imported.`);
  }
}

export function ImportButton({ onPick }: { onPick(files: File[]): void }): ReactElement {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={Upload} label="Import Markdown files" onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        accept=".md,.markdown,.mdx,.txt"
        multiple
        hidden
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}
