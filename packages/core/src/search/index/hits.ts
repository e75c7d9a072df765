import type { SearchHit } from "../../api/search.ts";
import type { DocumentType } from "../../api/values.ts";
import { decodeChunk } from "../../documents/body/chunk.ts";
import { refOf } from "../../edit/index.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { type NodePassage, passagesOf } from "../text/passages.ts";
import { bestMatch, snippetLength, snippetOf } from "../text/snippet.ts";
import { Contents } from "./contents.ts";
import { type Place, textOf } from "./rows.ts";

type Shown = Pick<SearchHit, "ref" | "snippet" | "whole">;

function show(passage: NodePassage | undefined, terms: ReadonlySet<string>): Shown {
  if (!passage) return { ref: null, snippet: "", whole: false };
  const { nodeId, source } = passage;
  const whole = source.length <= snippetLength;
  return { ref: refOf(nodeId, source), snippet: whole ? source : snippetOf(passage, terms), whole };
}

/** Undefined if the passage went between the index's catching up and this read. */
function shownAt(
  contents: Contents<"title" | "deleted">,
  place: Place,
  terms: ReadonlySet<string>,
): Shown | undefined {
  if (place.nodeId !== null) {
    const passage = contents.passageAt(place);
    return passage && show(passage, terms);
  }
  const chunks = contents.chunksOf(place);
  const blocks = chunks.flatMap(decodeChunk);
  if (place.type === "document") {
    const opening = blocks.find((block) => block.type !== "frontMatter") ?? blocks[0];
    return show(opening && passagesOf(opening)[0], terms);
  }
  const shown = show(bestMatch(blocks.flatMap(passagesOf), terms), terms);
  const content = textOf(chunks).trim();
  const addsContext = content.length <= snippetLength && content !== shown.snippet.trim();
  return addsContext ? { ref: shown.ref, snippet: content, whole: false } : shown;
}

/** One hit for each node, in the order of `found`. */
export async function toHits(
  snapshot: Snapshot,
  found: readonly (Place & { score: number })[],
  terms: ReadonlySet<string>,
): Promise<SearchHit[]> {
  if (found.length === 0) return [];
  const contents = await Contents.read(snapshot, found, ["id", "title", "deleted", "updatedAt", "sessionId"]);
  const hits = new Map<string, SearchHit>();
  for (const place of found) {
    const row = contents.rowOf(place);
    const shown = row && !row.deleted && shownAt(contents, place, terms);
    if (!shown || hits.has(`${shown.ref} ${row.id}`)) continue;
    const type = place.type as DocumentType;
    hits.set(`${shown.ref} ${row.id}`, {
      documentId: row.id,
      type,
      title: row.title,
      ...shown,
      indent: "",
      path: [],
      at: new Date(row.updatedAt).toISOString(),
      sessionId: row.sessionId,
      score: place.score,
    });
  }
  return [...hits.values()];
}
