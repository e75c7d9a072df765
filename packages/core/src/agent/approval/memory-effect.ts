// What a write does to a memory. An agent corrects its memories freely, but dropping a fact is a deletion.
import type { Edit } from "../../api/edits.ts";
import type { RememberInput, StoredMemory } from "../../api/memory.ts";
import { holdsCredential } from "../../common/credentials.ts";
import { listWords } from "../words.ts";

function listStatements(text: string): string[][] {
  return text
    .split(/[.!?;](?=\s|$)|[。！？；\r\n]/)
    .map(listWords)
    .filter((words) => words.length > 0);
}

/** Whether new text takes something away, rather than correcting it or adding to it. */
export function dropsFact(before: string, after: string): boolean {
  const [old, next] = [listWords(before), listWords(after)];
  const [oldWords, kept] = [new Set(old), new Set(next)];
  if (old.every((word) => kept.has(word))) return false;
  if (next.every((word) => oldWords.has(word)) || next.length * 4 <= old.length) return true;
  // Some statements are still there, and others have gone with none in their place.
  const statements = listStatements(before);
  const surviving = statements.filter(
    (words) => words.filter((word) => kept.has(word)).length * 2 >= words.length,
  );
  const fewer = listStatements(after).length < statements.length;
  return fewer && surviving.length > 0 && surviving.length < statements.length;
}

/** An expiry that has passed, or a sooner one on the same text, is a deletion by other means. */
function cutsShort(memory: StoredMemory, { content, expiresAt }: RememberInput): boolean {
  if (!expiresAt) return false;
  const end = Date.parse(expiresAt);
  const sooner = !memory.expiresAt || end < Date.parse(memory.expiresAt);
  return end <= Date.now() || (sooner && content.trim() === memory.content.trim());
}

/** Whether `remember` would delete by its effect. An expired memory has nothing left to lose. */
export function rememberDeletes(memory: StoredMemory | null, input: RememberInput): boolean {
  return (
    memory !== null &&
    !memory.expired &&
    (dropsFact(memory.content, input.content) || cutsShort(memory, input))
  );
}

/** Whether `remember` would change a memory that is pinned. Saying it again changes nothing. */
export function rememberChangesPinned(memory: StoredMemory | null, input: RememberInput): boolean {
  if (!memory?.pinned) return false;
  const fields = ["content", "title", "pinned", "category", "expiresAt"] as const;
  return fields.some((field) => input[field] !== undefined && input[field] !== memory[field]);
}

/** A key or a title, such as `wifi_password`, may be all that tells a secret from other words. */
export function isSecretFact({
  key,
  title,
  content,
}: {
  key?: string | null;
  title?: string;
  content: string;
}): boolean {
  return (
    holdsCredential(content) || [key, title].some((name) => name && holdsCredential(`${name}: ${content}`))
  );
}

/** The default policy on one `remember`, for writers that are no tool. */
export function memoryWriteNeedsConsent(memory: StoredMemory | null, input: RememberInput): boolean {
  return rememberDeletes(memory, input) || rememberChangesPinned(memory, input) || isSecretFact(input);
}

/**
 * A memory's words after some edits, though not in their order. `nodes` has the text that each edit's ref names.
 * Where that cannot be told, the answer is "", which counts as a deletion.
 */
export function forecastText(content: string, edits: readonly Edit[], nodes: (string | undefined)[]): string {
  return edits.reduce((text, edit, index) => {
    if (edit.op === "move") return text;
    if (edit.op === "insertBefore" || edit.op === "insertAfter") return `${text}\n${edit.content}`;
    const old = edit.op === "replaceText" ? edit.find : nodes[index];
    if (old === undefined || !text.includes(old) || ("section" in edit && edit.section)) return "";
    const written = (): string => ("content" in edit ? edit.content : "");
    return "all" in edit && edit.all ? text.replaceAll(old, written) : text.replace(old, written);
  }, content);
}
