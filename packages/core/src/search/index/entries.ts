import { titleFromContent } from "../../documents/excerpt.ts";
import type { DocumentRow } from "../../documents/rows.ts";
import { hashText } from "../../hash.ts";
import type { Block } from "../../markdown/block.ts";
import type { Passage } from "../text/analyze.ts";
import { passagesOf, withoutFiles } from "../text/passages.ts";
import type { PassageRow } from "./rows.ts";

/** The columns of a document that its passages depend on, beside its body. */
export const sourceColumns = [
  "id",
  "title",
  "tags",
  "summary",
  "key",
  "sessionId",
  "createdAt",
  "createdSeq",
  "expiresAt",
] as const;
export type Source = Pick<DocumentRow, (typeof sourceColumns)[number]>;

/** A passage as the index should hold it. */
export interface Entry {
  passage: Passage;
  row: Omit<PassageRow, "type" | "slot" | "buckets" | "model">;
}

const headingLength = 200;

/** Never 0, and small enough for a posting. */
function familyOf(name: string): number {
  return (hashText(name) % (2 ** 30 - 1)) + 1;
}

/** What an embedding model is given. */
export function wordsOf({ keywords, text }: Pick<Passage, "keywords" | "text">): string {
  return keywords ? `${keywords}\n${text}` : text;
}

function entryOf(
  source: Source,
  passage: Passage,
  place: Pick<PassageRow, "position" | "nodeId" | "part">,
): Entry {
  const { id: documentId, createdAt, createdSeq, expiresAt } = source;
  const digest = hashText(wordsOf(passage));
  const contextDigest = hashText(`${passage.kind} ${passage.family} ${createdAt} ${passage.heading}`);
  const { family } = passage;
  return {
    passage,
    row: { documentId, ...place, digest, contextDigest, family, createdAt, createdSeq, expiresAt },
  };
}

function keywordsOf(source: Source, ...names: (string | null)[]): string {
  return [...names, ...(JSON.parse(source.tags) as string[])].filter(Boolean).join("\n");
}

const wholeDocument = { position: "", nodeId: null, part: 0 };

/** A memory is one passage, however many blocks it has. */
export function memoryEntry(source: Source, content: string): Entry {
  const givenTitle = source.title === titleFromContent(content) ? null : source.title;
  const passage: Passage = {
    kind: "memory",
    text: withoutFiles(source.summary ? `${content}\n${source.summary}` : content),
    keywords: keywordsOf(source, givenTitle, source.key),
    heading: "",
    family: source.sessionId === null ? 0 : familyOf(source.sessionId),
    createdAt: source.createdAt,
  };
  return entryOf(source, passage, wholeDocument);
}

export function titleEntry(source: Source): Entry {
  const passage: Passage = {
    kind: "title",
    text: source.summary ?? "",
    keywords: keywordsOf(source, source.title),
    heading: "",
    family: familyOf(source.id),
    createdAt: source.createdAt,
  };
  return entryOf(source, passage, wholeDocument);
}

/** The passages of a chunk that starts under `heading`, and its own last heading, if it has one. */
export function chunkEntries(
  source: Source,
  position: string,
  blocks: readonly Block[],
  heading: string,
): { entries: Entry[]; lastHeading: string | null } {
  const entries: Entry[] = [];
  const family = familyOf(source.id);
  let lastHeading: string | null = null;
  for (const block of blocks) {
    const isHeading = block.type === "heading";
    for (const { nodeId, part, text } of passagesOf(block)) {
      const passage: Passage = {
        kind: isHeading ? "heading" : "body",
        text,
        keywords: "",
        heading: lastHeading ?? heading,
        family,
        createdAt: source.createdAt,
      };
      entries.push(entryOf(source, passage, { position, nodeId, part }));
    }
    if (isHeading) lastHeading = block.source.slice(0, headingLength);
  }
  return { entries, lastHeading };
}
