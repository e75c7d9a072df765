// Attachments are never moved. When a note moves away from them, its relative addresses must lead back.
import { posix } from "node:path";
import { unescape as decodeAddress } from "node:querystring";
import type { Edit, FileEntry } from "@agent-docs/core";
import { parentFolder } from "../paths.ts";
import type { Pass } from "./pass.ts";

/** Escapes only what would end or change a Markdown address. */
function encodeAddress(path: string): string {
  return path.replace(/[ %#?()<>|\\"'&:]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Code, or an address up to any `#` or `?`: in Markdown, in angle brackets or bare, or in an HTML attribute. */
const codeOrAddress =
  /(`+)[\s\S]*?\1|(?<=\][(:]\s{0,9}<)[^<>#?\n]+|(?<=\][(:]\s{0,9})(?:[^\s()<#?]|\([^\s()]*\))+|(?<=\s(?:src|href|poster)=["'])[^"'#?\n]+/gi;

export const mayHaveAddress = /\][(:]|=["']/;

/** Adds to `edits`, which mend the entry's other links, those for the attachments that it left in the folder `from`. */
export async function mendAttachmentLinks(
  { workspace: { documents }, disk }: Pass,
  entry: FileEntry,
  from: string,
  edits: Edit[],
): Promise<Edit[]> {
  const to = parentFolder(entry.record?.path ?? "");
  const leadsToFile = (folder: string, address: string): boolean =>
    disk.hasAttachment(posix.join(folder, decodeAddress(address)));
  const mend = (address: string, code: string | undefined): string =>
    !code && !address.startsWith("/") && leadsToFile(from, address) && !leadsToFile(to, address)
      ? posix.relative(`/${encodeAddress(to)}`, `/${encodeAddress(from)}${address}`)
      : address;
  const byRef = new Map(edits.map((edit) => ["ref" in edit ? edit.ref : undefined, edit]));
  for (const { ref, type, markdown } of await documents.nodes(entry.id)) {
    const edit = byRef.get(ref);
    const before = edit?.op === "update" ? edit.content : markdown;
    const content = before.replace(codeOrAddress, mend);
    if (type !== "codeBlock" && content !== before)
      byRef.set(ref, { op: "update", ref, content, why: "Keeps links working" });
  }
  return [...byRef.values()];
}
