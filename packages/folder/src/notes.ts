import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { isIgnored, markdownExtension } from "./file-names.ts";
import { Skip, type SkippedFile, skipped } from "./run.ts";

const natural = new Intl.Collator("en", { numeric: true });

/** The paths of the Markdown files under `root`, as a file manager sorts them. `Plan.md` precedes `Plan/`. */
export async function* findNotes(root: string, leftOut: SkippedFile[], prefix = ""): AsyncGenerator<string> {
  const entries = await readdir(join(root, prefix), { withFileTypes: true }).catch((error: unknown) => {
    leftOut.push(skipped(prefix || ".", error));
    return [];
  });
  const sorted = entries
    .filter(({ name }) => !isIgnored(name))
    .map((entry) => ({
      entry,
      stem: entry.isFile() ? entry.name.replace(markdownExtension, "") : entry.name,
    }))
    .sort((a, b) => natural.compare(a.stem, b.stem) || Number(b.entry.isFile()) - Number(a.entry.isFile()));
  for (const { entry } of sorted) {
    const path = prefix + entry.name;
    if (entry.isDirectory()) yield* findNotes(root, leftOut, `${path}/`);
    else if (entry.isFile() && markdownExtension.test(path)) yield path;
    else if (entry.isSymbolicLink() && (markdownExtension.test(path) || !entry.name.includes("."))) {
      leftOut.push({ path, reason: "symlink", message: "It is a symbolic link, which is never followed." });
    }
  }
}

/** A file's exact text, with its byte order mark if it has one. */
export function readNote(path: string, maxBytes: number): string {
  const { size } = statSync(path);
  if (size > maxBytes)
    throw new Skip("refused", `It has ${size} bytes, past the limit of ${maxBytes}. Split it.`);
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new Skip("not_utf8", "It is not UTF-8 text. Save it as UTF-8.");
  return bytes.toString();
}
