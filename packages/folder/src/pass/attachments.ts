// Attachments are never moved. When a note moves away from them, its relative addresses must lead back.
import { posix } from "node:path";
import { unescape as decodeAddress } from "node:querystring";
import type { Edit, FileEntry } from "@agent-docs/core";
import { parentFolder } from "../paths.ts";
import type { Pass } from "./pass.ts";

/** Escapes only what would end or change a Markdown address. */
function encodeAddress(path: string): string {
  return path.replace(/[ %#?()<>|\\"&:]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Code, or the address of a link, an image or a definition, in angle brackets or bare, up to any `#` or `?`. */
const codeOrAddress =
  /(`+)[\s\S]*?\1|(?<=\][(:]\s{0,9}<)[^<>#?\n]+|(?<=\][(:]\s{0,9})(?:[^\s()<#?]|\([^\s()]*\))+/g;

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
  const mended = new Map<string, string>();
  for (const { documentId, target } of (await documents.links(entry.id)).outgoing)
    if (!documentId && !target.startsWith("/") && leadsToFile(from, target) && !leadsToFile(to, target))
      mended.set(target, posix.relative(`/${encodeAddress(to)}`, `/${encodeAddress(from)}${target}`));
  if (mended.size === 0) return edits;

  const byRef = new Map(edits.map((edit) => ["ref" in edit ? edit.ref : undefined, edit]));
  for (const { ref, type, markdown } of await documents.nodes(entry.id)) {
    const edit = byRef.get(ref);
    const before = edit?.op === "update" ? edit.content : markdown;
    const content = before.replace(codeOrAddress, (found) => mended.get(found) ?? found);
    if (type !== "codeBlock" && content !== before)
      byRef.set(ref, { op: "update", ref, content, why: "Keeps links working" });
  }
  return [...byRef.values()];
}
