// What a feature gives so that its text can be searched. The index pulls changes from it; writes know nothing of this.
import type { SearchHit, SearchType } from "../api/search.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Range } from "../storage/contract.ts";
import type { Highlighter } from "./text/highlighter.ts";

/** Where a passage is. */
export interface Location {
  /** What it is purged with: the id of a document, a memory or a conversation. */
  owner: string;
  /** What it changes with: a chunk's or a message's position. Empty for a memory, and for a document's title. */
  part: string;
  /** Its first node in a document; else 0. */
  nodeId: number;
  /** Counts the passages of a long node or message. */
  piece: number;
}

/** As a location's `piece`: the node or message, all of it and nothing else. */
export const everyPiece = -1;

/** What a search can filter by. */
export interface Facets {
  documentId: string | null;
  sessionId: string | null;
  tags: readonly string[];
  at: number;
}

/** What is indexed and ranked as one unit. */
export interface SourcePassage extends Pick<Location, "nodeId" | "piece"> {
  kind: "title" | "heading" | "body" | "memory" | "user" | "assistant";
  /** Markdown. */
  text: string;
  /** Words that weigh more: a title, tags or a key. */
  keywords?: string;
  /** The heading above it. */
  heading?: string;
  speaker?: string | null;
  /** Passages of one group support each other: a document, a conversation, or memories learned together. */
  group: string;
  /** See `encodePlace`. A memory has none. */
  place?: readonly [number, number];
  /** In a document only the title has them, for the whole group. */
  facets?: Facets;
  expiresAt?: number | null;
}

/** All that one part holds now. With no passages, it is gone. */
export interface Revision extends Pick<Location, "owner" | "part"> {
  passages: readonly SourcePassage[];
}

/** What a source keeps in the index, by owner. Null deletes a note. */
export type Notes = Map<string, string | null>;
export type ReadNotes = (owners: readonly string[]) => Promise<Notes>;

export interface Revised {
  revisions: Revision[];
  notes: Notes;
  /** How many of the changed rows these finish. */
  taken: number;
}

/** Rows in the order of their last change. */
export interface Feed {
  range: Range;
  /** The columns that order the range, `seq` first. Together they tell its rows apart. */
  order: readonly string[];
}

/** What is at a location now. */
export interface Found<Row> {
  row: Row;
  facets: Facets;
  /** Undefined if the passage is no longer there. */
  passage(): Pick<SourcePassage, "text" | "keywords"> | undefined;
  show(highlighter: Highlighter): Omit<SearchHit, "type" | "at" | "sessionId" | "score">;
}

export interface LoadOptions {
  scope: string;
  readNotes: ReadNotes;
  /** `show` will be called, which may take more to be read. */
  isShown: boolean;
}

export interface Source<Row = unknown, Change = never> {
  type: SearchType;
  /** The table that its feeds read. Each row has a `scope`, a `size` or a `text`, and a `type` if others share it. */
  table: Range["table"];
  feeds(scope: string): Feed[];
  /** Turns the first of the feeds' rows into revisions: about `budget` characters' worth, and at least some. */
  revise(
    snapshot: Snapshot,
    changes: readonly Change[],
    budget: number,
    readNotes: ReadNotes,
  ): Promise<Revised> | Revised;
  /** One round trip. Gives undefined for what is gone, deleted or expired. */
  load(
    snapshot: Snapshot,
    locations: readonly Location[],
    options: LoadOptions,
  ): Promise<(Found<Row> | undefined)[]>;
  /** Each place that holds `text` in any letter case, in reading order and some at a time. */
  scan(
    snapshot: Snapshot,
    scope: string,
    text: string,
    keeps: (facets: Facets) => boolean,
  ): AsyncIterable<Location[]>;
}

/** `revise` for a source whose every row is one part. */
export function reviseEach<Change>(
  changes: readonly Change[],
  budget: number,
  toRevision: (change: Change) => Revision,
): Revised {
  const revisions: Revision[] = [];
  let room = budget;
  for (const change of changes) {
    if (room <= 0) break;
    const revision = toRevision(change);
    revisions.push(revision);
    for (const { text } of revision.passages) room -= text.length;
  }
  return { revisions, notes: new Map(), taken: revisions.length };
}

/** What an embedding model is given, and what tells whether a passage has changed. */
export function passageWords({ keywords, text }: Pick<SourcePassage, "keywords" | "text">): string {
  return keywords ? `${keywords}\n${text}` : text;
}
