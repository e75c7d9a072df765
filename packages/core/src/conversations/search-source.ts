// How conversations are searched. Each message is a part of its conversation, and a long one has several passages.
import type { MessageRole } from "../api/conversations.ts";
import { dayMilliseconds } from "../common/calendar.ts";
import {
  cutInto,
  everyPiece,
  type Facets,
  type Found,
  markCuts,
  passageLength,
  readInParts,
  reviseEach,
  type Source,
  type SourcePassage,
  snippetLength,
  withoutFiles,
} from "../search/index.ts";
import type { MessageRow } from "./rows.ts";

function toFacets({ sessionId, at }: Pick<MessageRow, "sessionId" | "at">): Facets {
  return { documentId: null, sessionId, tags: [], at };
}

function toPassages(row: MessageRow): SourcePassage[] {
  const { role, name, scope, sessionId, position } = row;
  const shared = {
    kind: role as MessageRole,
    nodeId: 0,
    speaker: name,
    group: `${scope} ${sessionId}`,
    place: [Math.max(0, Math.floor(row.at / dayMilliseconds)), position] as const,
    facets: toFacets(row),
  };
  return cutInto(withoutFiles(row.text), passageLength).map((text, piece) => ({ ...shared, piece, text }));
}

export const messageSource: Source<MessageRow, MessageRow> = {
  type: "conversation",
  table: "messages",
  feeds: (scope) => [
    {
      range: { table: "messages", index: "changes", prefix: [scope] },
      order: ["seq", "sessionId", "position"],
    },
  ],

  revise: (_snapshot, changes, budget) =>
    reviseEach(changes, budget, (row) => ({
      owner: row.sessionId,
      part: String(row.position),
      passages: toPassages(row),
    })),

  async load(snapshot, locations, { scope }) {
    const keys = new Map(
      locations.map(({ owner, part }) => [`${part} ${owner}`, [scope, owner, Number(part)]]),
    );
    const [found] = await snapshot.read([{ table: "messages", keys: [...keys.values()] }]);
    const rows = new Map(found.map((row) => [`${row.position} ${row.sessionId}`, row]));
    return locations.map(({ owner, part, piece }): Found<MessageRow> | undefined => {
      const row = rows.get(`${part} ${owner}`);
      if (!row) return undefined;
      return {
        row,
        facets: toFacets(row),
        passage: () => toPassages(row)[piece],
        show(highlighter) {
          const whole = row.text.length <= snippetLength;
          const pieces = piece === everyPiece ? [row.text] : toPassages(row).map(({ text }) => text);
          const index = Math.max(0, Math.min(piece, pieces.length - 1));
          const excerpt = (): string =>
            markCuts(
              highlighter.excerpt(pieces[index] ?? "", snippetLength),
              index > 0,
              index < pieces.length - 1,
            );
          const snippet = whole ? row.text : excerpt();
          return {
            documentId: "",
            title: "",
            ref: null,
            snippet,
            whole,
            indent: "",
            path: [],
            messageId: row.id,
            role: row.role as MessageRole,
          };
        },
      };
    });
  },

  async *scan(snapshot, scope, text, keeps) {
    const range = {
      table: "messages",
      prefix: [scope],
      contains: { column: "text", text },
      columns: ["sessionId", "position", "at"],
    } as const;
    for await (const rows of readInParts(snapshot, range)) {
      const shown = rows.filter((row) => keeps(toFacets(row)));
      yield shown.map(({ sessionId, position }) => ({
        owner: sessionId,
        part: String(position),
        nodeId: 0,
        piece: everyPiece,
      }));
    }
  },
};
