import { AgentDocsError } from "../api/errors.ts";
import { digestText } from "../common/hash.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Range } from "../storage/contract.ts";
import type { Row } from "../storage/tables.ts";

/** Starts every digest of folded text, and sorts after the digests of format 1, which were of the exact text. */
const foldedMark = "~";

function foldLetters(text: string): string {
  // NFKC would make "10²" into "102", so only the full-width forms of ASCII go through it.
  return text
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/[！-～]+/g, (wide) => wide.normalize("NFKC"))
    .normalize()
    .toLowerCase();
}

/** Texts that fold alike say the same: they differ in letter case, spacing, the style of quotes or a final stop. */
export function foldText(text: string): string {
  return foldLetters(text)
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, " ")
    .replace(/ (?=\p{Script=Han})|(?<=\p{Script=Han}) /gu, "")
    .trim()
    .replace(/(?<=.) ?[.。!]{1,3}$/, "");
}

/** `home_city`, `Home City` and `homeCity` are one key. */
export function foldKey(key: string): string {
  const words = foldLetters(key);
  return words.replace(/(?<=\d)[\s_-]+(?=\d)/g, "\n").replace(/[ _-]/g, "") || key;
}

/** The columns by which a repeated text and a key are found. */
export function memoryDigests(
  text: string,
  key: string | null,
): { digest: string; keyDigest: string | null } {
  return { digest: foldedMark + digestText(foldText(text)), keyDigest: key === null ? null : foldKey(key) };
}

/** The live memories of format 1 that have not been written since. Their digests do not find them. */
export const unfoldedMemories = {
  table: "documents",
  index: "digest",
  prefix: ["", 0],
  to: "zzzzzzzzzzzz",
} as const satisfies Range;

/** The live memory of a scope that holds a key. */
export function keyHolders(scope: string, key: string) {
  return { table: "documents", index: "key", prefix: [scope, foldKey(key), 0] } as const satisfies Range;
}

/** Throws `conflict` if a live memory holds the key of one of `rows`, which are about to be restored or imported. */
export async function checkKeysFree(
  snapshot: Snapshot,
  rows: readonly Pick<Row<"documents">, "scope" | "key">[],
): Promise<void> {
  const ranges = rows.flatMap(({ scope, key }) => (key === null ? [] : keyHolders(scope, key)));
  if (ranges.length === 0) return;
  const columns = ["id", "key"] as const;
  const [holders, unfolded] = await snapshot.read([
    {
      table: "documents",
      index: "key",
      keys: [...new Map(ranges.map(({ prefix }) => [`${prefix}`, prefix])).values()],
      columns,
    },
    { ...unfoldedMemories, columns },
  ]);
  const unscoped = new Set(ranges.flatMap(({ prefix: [scope, key] }) => (scope === "" ? key : [])));
  const holder = holders[0] ?? unfolded.find(({ key }) => key !== null && unscoped.has(foldKey(key)));
  if (holder) {
    const message = `The memory ${JSON.stringify(holder.id)} holds the key ${JSON.stringify(holder.key)} now. Delete that one first.`;
    throw new AgentDocsError("conflict", message, { id: holder.id });
  }
  for (const range of ranges) snapshot.restsOn({ range, exists: false });
}

/** Whether a new text only repeats a memory's. Under its key, a text may be corrected in its letter case alone. */
export function repeatsText(stored: string, text: string, isUnderKey: boolean): boolean {
  return isUnderKey ? stored.trim() === text.trim() : foldText(stored) === foldText(text);
}
