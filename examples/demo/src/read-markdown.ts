import { readFileSync } from "node:fs";

const readFaults: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder; name a Markdown file",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text; save it as UTF-8",
};

export function readMarkdown(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot read ${path}: ${readFaults[code] ?? message}.`);
  }
}
