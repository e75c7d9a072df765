// What search takes from a row of `documents`. Memories are such rows too.
import type { Facets, Feed, SourcePassage } from "../search/index.ts";
import { mostArrivalsPerCommit } from "./create.ts";
import type { DocumentRow } from "./rows.ts";

export const titleColumns = [
  "id",
  "type",
  "deleted",
  "title",
  "tags",
  "summary",
  "sessionId",
  "createdSeq",
  "updatedAt",
] as const;
export type TitleRow = Pick<DocumentRow, (typeof titleColumns)[number]>;

/** A scope's live and deleted rows of one type. */
export function changeFeeds(scope: string, type: string, columns: readonly string[]): Feed[] {
  const order = ["seq", "ordinal", "id"];
  return [0, 1].map((deleted) => ({
    range: {
      table: "documents",
      index: "changes",
      prefix: [scope, type, deleted],
      columns: [...columns, "seq", "ordinal"],
    },
    order,
  }));
}

export function toFacets(
  { id, sessionId, tags }: Pick<TitleRow, "id" | "sessionId" | "tags">,
  at: number,
): Facets {
  return { documentId: id, sessionId, tags: JSON.parse(tags) as string[], at };
}

export function placeNode({ createdSeq }: TitleRow, nodeId: number): [number, number] {
  return [Math.floor(createdSeq / mostArrivalsPerCommit) + (createdSeq % mostArrivalsPerCommit), ~nodeId];
}

export function toTitlePassage(row: TitleRow): SourcePassage {
  const facets = toFacets(row, row.updatedAt);
  const keywords = [row.title, ...facets.tags].join("\n");
  return {
    kind: "title",
    nodeId: 0,
    piece: 0,
    text: row.summary ?? "",
    keywords,
    group: row.id,
    place: placeNode(row, 0),
    facets,
  };
}

export const chunkKey = (id: string, position: string): string => `${position} ${id}`;
