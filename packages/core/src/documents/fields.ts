import type { z } from "zod/v4";
import type { documentPatch } from "../api/documents.ts";
import { AgentDocsError } from "../api/errors.ts";
import { checkLimit, type Limits } from "../api/limits.ts";
import { byteLength } from "../common/byte-length.ts";
import { fromIso } from "../kernel/time.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { keepImportFolder } from "./imported-from.ts";
import type { InfoRow } from "./rows.ts";

export const fieldNames = [
  "title",
  "summary",
  "tags",
  "metadata",
  "category",
  "pinned",
  "expiresAt",
] as const;

/** What a version holds beside the body, as it is stored. */
export type Fields = Pick<InfoRow, (typeof fieldNames)[number]>;
export type FieldPatch = Omit<z.output<typeof documentPatch>, "content">;

export function pickFields(row: Fields, names: readonly (keyof Fields)[] = fieldNames): Partial<Fields> {
  return Object.fromEntries(names.map((name) => [name, row[name]]));
}

export function checkBodySize(limits: Limits, type: string, size: number): void {
  if (type === "memory") checkLimit(limits, "memoryBytes", size, "Shorten it, or store it as a document.");
  else checkLimit(limits, "documentBytes", size, "Split it into several documents.");
}

export function checkFields(limits: Limits, { title, summary, tags, metadata }: Fields): void {
  if (title.length > limits.titleLength)
    checkLimit(limits, "titleLength", [...title].length, "Shorten the title.");
  const size = byteLength(`${summary ?? ""}${tags}${metadata}`) - "[]{}".length;
  checkLimit(limits, "fieldBytes", size, "Shorten the summary, tags or metadata.");
}

function mergeMetadata(stored: string, patch: Record<string, unknown>): string {
  const merged = new Map(Object.entries(JSON.parse(stored) as Record<string, unknown>));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined)
      merged.set(key, key === "importedFrom" ? keepImportFolder(merged.get(key), value) : value);
  }
  return JSON.stringify(Object.fromEntries(merged));
}

/** The patch's values as they would be stored. */
export function storedFields(row: InfoRow, patch: FieldPatch): Partial<Fields> {
  const { title, summary, tags, metadata, category, pinned, expiresAt } = patch;
  if (row.type !== "memory" && [category, pinned, expiresAt].some((value) => value !== undefined)) {
    throw new AgentDocsError(
      "invalid_input",
      "Only a memory has a category, a pin or an expiry. Leave them out.",
    );
  }
  return {
    title,
    summary,
    category,
    tags: tags && JSON.stringify(tags),
    metadata: metadata && mergeMetadata(row.metadata, metadata),
    pinned: pinned === undefined ? undefined : pinned ? 1 : null,
    expiresAt: expiresAt === undefined ? undefined : fromIso(expiresAt),
  };
}

/** The names of the fields that `fields` would change. */
export function changedFields(row: Fields, fields: Partial<Fields>): (keyof Fields)[] {
  return fieldNames.filter((name) => fields[name] !== undefined && fields[name] !== row[name]);
}

/** Keeps the `tags` table in step with a document's `tags` column. */
export function writeTags(transaction: Transaction, documentId: string, before: string, after: string): void {
  const parse = (tags: string): string[] => JSON.parse(tags) as string[];
  transaction.delete(
    "tags",
    parse(before).map((tag) => [tag, documentId]),
  );
  transaction.put(
    "tags",
    parse(after).map((tag) => ({ tag, documentId })),
  );
}
