import type { Editor } from "@tiptap/react";
import { type ReactElement, useState } from "react";
import { Problem } from "../ui/action.tsx";
import { Dialog } from "../ui/dialog.tsx";

/** Links the selected words, changes the link at the cursor, or inserts a new one. */
export function LinkDialog({ editor, onClose }: { editor: Editor; onClose(): void }): ReactElement {
  const current: string | undefined = editor.getAttributes("link").href;
  const needsText = editor.state.selection.empty && current === undefined;
  const [error, setError] = useState<Error>();

  function save(form: FormData): void {
    const href = String(form.get("href")).trim();
    if (!editor.can().setLink({ href })) {
      setError(new Error("A link cannot lead to that kind of address."));
      return;
    }
    const chain = editor.chain().focus().extendMarkRange("link");
    const text = String(form.get("text") || href);
    if (needsText)
      chain.insertContent({ type: "text", text, marks: [{ type: "link", attrs: { href } }] }).run();
    else chain.setLink({ href }).run();
    onClose();
  }

  function remove(): void {
    editor.chain().focus().unsetLink().run();
    onClose();
  }

  return (
    <Dialog title="Link" onClose={onClose}>
      <form className="padded stack" action={save}>
        <input
          name="href"
          aria-label="Address"
          placeholder="https://"
          required
          defaultValue={current}
          data-autofocus
        />
        {needsText && <input name="text" aria-label="Text" placeholder="Text" />}
        <Problem error={error} />
        <div className="row end">
          {current !== undefined && (
            <button type="button" onClick={remove}>
              Remove link
            </button>
          )}
          <button type="submit" className="primary">
            Save
          </button>
        </div>
      </form>
    </Dialog>
  );
}
