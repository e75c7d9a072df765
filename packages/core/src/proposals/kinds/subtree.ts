// What the kinds that take a whole subtree share: delete and restore.
import * as z from "zod/v4";
import { identifier, listOf, versionNumber } from "../../api/values.ts";
import { type InfoRow, infoRows } from "../../documents/rows.ts";
import type { Context, Part } from "./kind.ts";

/** The documents as a person is shown them, parents first. */
export const shownSubtree = listOf(
  z.object({ id: identifier, version: versionNumber }),
  Number.POSITIVE_INFINITY,
);

type Subtree = z.output<typeof shownSubtree>;

export function toSubtree(rows: readonly InfoRow[]): Subtree {
  return rows.map(({ id, version }) => ({ id, version }));
}

export function isSameSubtree(shown: Subtree, rows: readonly InfoRow[]): boolean {
  const versions = new Map(shown.map(({ id, version }) => [id, version]));
  return rows.length === shown.length && rows.every((row) => versions.get(row.id) === row.version);
}

export function lookUpSubtree(
  { snapshot }: Context,
  { action }: Part<{ subtree: Subtree }>,
): Promise<InfoRow[]> {
  return infoRows(
    snapshot,
    action.subtree.map(({ id }) => id),
  );
}

/** A line for each document. */
export function showSubtree(subtree: Subtree, rows: readonly InfoRow[]): string {
  const known = new Map(rows.map((row) => [row.id, row]));
  const lines = subtree.map(({ id }) => {
    const { type = "document", title = id, excerpt } = known.get(id) ?? {};
    return `${type} ${JSON.stringify(title)}${excerpt && excerpt !== title ? `: ${excerpt}` : ""}`;
  });
  return lines.join("\n");
}
