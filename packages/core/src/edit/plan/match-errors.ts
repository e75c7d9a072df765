import { AgentDocsError } from "../../api/errors.ts";
import type { Pausable } from "../../markdown/pausable.ts";
import { lineBreak } from "../../markdown/whitespace.ts";
import { likenessTo } from "../apply/pair-by-text.ts";
import { locateBlock, type NodeLocation, refAt, textAt } from "../nodes/locate.ts";
import type { BlockReader } from "../types.ts";
import { locateReplacement, type SourceReplacement } from "./planned-change.ts";

const listedRefs = 20;

const quoted = (text: string): string =>
  JSON.stringify(text.length > 200 ? `${text.slice(0, 200).toWellFormed()}…` : text);

export function ambiguous(
  reader: BlockReader,
  find: string,
  found: readonly SourceReplacement[],
  count: number,
): AgentDocsError {
  const places = new Map<number, NodeLocation>();
  for (const replacement of found) {
    const place = locateReplacement(reader, replacement);
    if (places.set(place.id, place).size === listedRefs) break;
  }
  const refs = [...places.values()].map(refAt);
  const list =
    refs.map((ref) => `#${ref}`).join(", ") + (refs.length === listedRefs && count > listedRefs ? ", …" : "");
  return new AgentDocsError(
    "ambiguous_match",
    `${quoted(find)} occurs ${count} times, in ${list}. Quote more of the text around it, or pass all: true.`,
    { refs, count },
  );
}

const folded = (text: string): string => text.toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

/** The line that holds the text in another letter case or with other quotes, or else the one most like it. */
function* nearestLine(
  places: readonly NodeLocation[],
  find: string,
): Pausable<{ place: NodeLocation; line: string } | undefined> {
  const wanted = folded(find.trim().split(lineBreak)[0] ?? "");
  const likeness = likenessTo(wanted);
  const words = wanted.match(/[\p{L}\p{N}]{1,4}/gu)?.slice(0, 12) ?? [];
  let nearest: { place: NodeLocation; line: string } | undefined;
  let best = 0.3;
  let lines = 0;
  for (const place of places) {
    for (const line of textAt(place).split(lineBreak)) {
      if (++lines % 1024 === 0) yield;
      const lowered = folded(line);
      const hits = words.map((word) => lowered.indexOf(word)).filter((at) => at >= 0);
      if (hits.length * 2 < words.length) continue;
      const start = lowered.includes(wanted) ? lowered.indexOf(wanted) : (hits[0] ?? 0);
      const score = likeness(lowered.slice(start, start + wanted.length));
      if (score > best)
        [best, nearest] = [score, { place, line: line.slice(Math.max(start - 40, 0)).toWellFormed() }];
    }
  }
  return nearest;
}

export function* noMatch(
  reader: BlockReader,
  find: string,
  scope: NodeLocation | undefined,
): Pausable<AgentDocsError> {
  const nearest = yield* nearestLine(
    scope ? [scope] : reader.all().map((_, index) => locateBlock(reader, index)),
    find,
  );
  const hint = nearest ? ` The nearest text is in node ${nearest.place.id}: ${quoted(nearest.line)}.` : "";
  return new AgentDocsError(
    "no_match",
    `${quoted(find)} is not in ${scope ? `node ${scope.id}` : "the document"}.${hint} Quote the text exactly, in its own letter case, or read the document again.`,
    nearest ? { nodeId: nearest.place.id } : {},
  );
}
