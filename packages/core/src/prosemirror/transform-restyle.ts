// A change quotes the author's source, with its own bullets, emphasis and indentation. Where that source is not at
// hand, the document is read in the serialiser's style, and the change must be put in that style too.

import type { Change } from "../api/edits.ts";
import {
  applyChanges,
  defaultEditLimits,
  findNode,
  isInsertion,
  linePrefix,
  locateId,
  sealChange,
  splitCells,
} from "../edit/index.ts";
import { withLineFeeds } from "../markdown/split.ts";
import type { Codec } from "./codec.ts";
import type { DocumentSource } from "./transform-source.ts";

const listMarker = /^(?:[-+*]|\d+[.)])(?: {1,4}|\t)?/;

/** Items without the quote marks and indentation of their place, of which only the number of marks is known. */
function standAlone(text: string, quotes: number): string {
  const marks = new RegExp(`^(?:[ \\t]*> ?){0,${quotes}}`);
  const [first = "", ...rest] = text
    .split("\n")
    .map((line) => line.replace(marks, "").replace(/^\t+/, (tabs) => "    ".repeat(tabs.length)));
  const indents = rest.filter((line) => line.trim() !== "").map((line) => line.search(/\S/));
  const least = indents.reduce((one, other) => Math.min(one, other), text.length);
  // An insertion has its indentation on the first line too, and a node's own source does not.
  const own = first.search(/\S/);
  const spare =
    own > 0 ? Math.min(own, least) : Math.max(least - (listMarker.exec(first)?.[0].length ?? 0), 0);
  return [first.trimStart(), ...rest.map((line) => line.slice(spare))].join("\n");
}

function restyleRows(text: string, codec: Codec): string {
  const restyle = (row: string): string =>
    codec.normalize(`${row}\n${"|---".repeat(splitCells(row).length)}|`).split("\n", 1)[0] ?? "";
  return text
    .split("\n")
    .map((row) => restyle(row.replace(/^[ \t>]*/, "")))
    .join("\n");
}

/** The change as it would have been compiled against the source that the document is read with. */
export function restyleChange(source: DocumentSource, codec: Codec, change: Change): Change {
  const place = change.nodeId === null ? undefined : locateId(source, change.nodeId);
  if (!place || source.storedAt(place.index)) return change.after === "" ? change : sealChange(change);
  const { innerNode, block } = place;
  const prefix = innerNode ? linePrefix(block.source, innerNode) : "";
  const restyle = (markdown: string): string => {
    const text = withLineFeeds(markdown);
    if (text === "" || !innerNode)
      return codec.normalize(text, /^[ \t]*\d*([-+*.)])/.exec(block.source)?.[1]);
    if (innerNode.type === "tableRow") return restyleRows(text, codec);
    return codec.normalize(standAlone(text, prefix.split(">").length - 1));
  };
  const current = findNode(source, place.id)?.markdown ?? "";
  // Indented as far as its anchor's text, an item goes within the anchor.
  const indent = prefix + " ".repeat(listMarker.exec(current)?.[0].length ?? 0);
  const after = change.nested ? restyle(change.after).replace(/^/gm, indent) : restyle(change.after);
  if (isInsertion(change)) return innerNode ? { ...change, after } : change;
  if (!innerNode) return { ...change, before: restyle(change.before), after };
  // Writing `before` over the node fits it to the list's marker and indentation.
  const restore = {
    id: "",
    kind: "update",
    nodeId: place.id,
    before: current,
    after: restyle(change.before),
  } as const;
  const before = applyChanges(source, [restore], defaultEditLimits).changes[0]?.after ?? current;
  return { ...change, before, after: change.after === change.before ? before : after };
}
