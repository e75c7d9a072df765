import type { ProposalChange, Span } from "@agent-docs/core";
import { type NodeChange, schema } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import type { Conflict, Resolution } from "../sync/conflicts.ts";
import type { Labels } from "./labels.ts";
import type { Suggestion } from "./suggestions.ts";

export type Verdict = "accept" | "reject";

export interface NoteAction {
  name: string;
  label: string;
  /** It works only after a moment: its card has taken the place of one that the person may be about to accept. */
  waits?: boolean;
  /** `cardPosition` is where the card is when its button is pressed. */
  run(cardPosition: number): void;
}

/** A suggestion or a conflict as it is shown: struck and inserted words in the text, and a card below them. */
export interface Note {
  /** Equal for two notes whose cards look the same. */
  key: string;
  /** The same object for as long as the words in the text look the same. */
  drawing: unknown;
  kind: string;
  state: Suggestion["state"] | "conflict";
  changes: NodeChange[];
  /** Where the card goes if there are no changes to put it by. */
  fallbackPosition: number;
  author?: string;
  summary?: string;
  why?: string;
  remarks: string[];
  /** Differences in Markdown, each under a caption. An open one says something that the text does not show. */
  sources: { caption: string; spans: Span[]; isOpen: boolean }[];
  actions: NoteAction[];
}

/** After the paragraph or the like that the last change is in. Only rows can lie between rows, so a table's is below it. */
export function findCardPosition(doc: Node, changes: readonly NodeChange[], fallback = 0): number {
  const last = changes.at(-1);
  if (!last) return fallback;
  const $end = doc.resolve("content" in last ? last.to : last.from + (doc.nodeAt(last.from)?.nodeSize ?? 0));
  for (let depth = 1; depth <= $end.depth; depth++)
    if ($end.node(depth).type.name === "table") return $end.after(depth);
  return $end.parent.inlineContent ? $end.after() : $end.pos;
}

/** Whether formatted text can show all of it. An address, a language or a heading's level is not seen there. */
function speaksForItself(change: NodeChange): boolean {
  if (!("content" in change)) return false;
  let isPlain = true;
  change.content.descendants(({ type, attrs, marks }) => {
    // Another extension may draw its node only once it is in the document.
    isPlain &&= type.name in schema.nodes && !attrs.title;
    isPlain &&= !attrs.language && !attrs.meta && !marks.some((mark) => mark.attrs.href && !mark.attrs.bare);
  });
  return isPlain;
}

const captionField = ({ field }: ProposalChange, labels: Labels): string => field ?? labels.source;

export function describeSuggestion(
  suggestion: Suggestion,
  labels: Labels,
  decide: ((suggestion: Suggestion, verdict: Verdict) => void) | undefined,
): Note {
  const { proposal, change, elsewhere, state, drawing, offset } = suggestion;
  const changes =
    state === "stale"
      ? []
      : drawing.changes.map((own) => ({ ...own, from: own.from + offset, to: own.to + offset }));
  const isOpen = changes.length === 0 || !changes.every(speaksForItself);
  // A proposal that is decided whole has its buttons where all that it does elsewhere is shown.
  const mayDecide = decide && (state === "pending" || state === "stale") && (!proposal?.whole || elsewhere);
  const verdicts: Verdict[] = !mayDecide ? [] : state === "stale" ? ["reject"] : ["accept", "reject"];
  return {
    key: [suggestion.key, state, isOpen, verdicts].join(" "),
    drawing,
    kind: change?.field === undefined ? (change?.kind ?? "streaming") : "field",
    state,
    changes,
    fallbackPosition: suggestion.blockEnd,
    author: !proposal || proposal.byAgent ? labels.agent : proposal.actor,
    summary: proposal?.summary ?? undefined,
    why: change?.why,
    remarks: [
      ...(change?.kind === "move" ? [labels.moves] : []),
      ...(change?.seams ?? []).map(({ kind }) => labels[kind]),
      ...(proposal?.whole ? [labels.whole] : []),
    ],
    sources: [
      ...(change ? [{ caption: captionField(change, labels), spans: change.spans, isOpen }] : []),
      ...(elsewhere ?? []).map(({ title, change: other }) => ({
        caption: `${labels.elsewhere} ${title && `“${title}”: `}${captionField(other, labels)}`,
        spans: other.spans,
        isOpen: true,
      })),
    ],
    actions: verdicts.map((verdict) => ({
      name: verdict,
      label: state === "stale" ? labels.dismiss : labels[verdict],
      waits: verdict === "accept" && proposal !== undefined && proposal.replaces.length > 0,
      run: () => decide?.(suggestion, verdict),
    })),
  };
}

export function describeConflict(
  conflict: Conflict,
  labels: Labels,
  resolve: (resolution: Resolution, cardPosition: number) => void,
): Note {
  const choices = { mine: labels.keepMine, theirs: labels.takeTheirs, both: labels.keepBoth };
  return {
    key: "conflict",
    // Always drawn anew: a merge may have replaced the node around it, and its card with that.
    drawing: conflict,
    kind: "update",
    state: "conflict",
    changes: conflict,
    fallbackPosition: 0,
    remarks: conflict.flatMap((change) =>
      "attribute" in change ? `${change.attribute}: ${change.value}` : [],
    ),
    sources: [],
    actions: Object.entries(choices).map(([name, label]) => ({
      name,
      label,
      run: (cardPosition) => resolve(name as Resolution, cardPosition),
    })),
  };
}
