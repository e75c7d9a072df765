import type { Span } from "../../api/edits.ts";
import type { VersionDiff } from "../../api/history.ts";
import { characterBoundary } from "../../common/character-boundary.ts";

/** Characters of unchanged text on each side of a change. */
const margin = 30;

function formatSpan({ kind, text }: Span, index: number, spans: Span[]): string {
  if (kind !== "same") return kind === "added" ? `{+${text}+}` : `[-${text}-]`;
  const head = index === 0 ? 0 : margin;
  const tail = index === spans.length - 1 ? 0 : margin;
  if (text.length <= head + tail + 10) return text;
  return `${text.slice(0, characterBoundary(text, head))}…${text.slice(characterBoundary(text, text.length - tail))}`;
}

/** The changed words with a little around them, which costs far fewer tokens than whole lines. */
export function formatDiff({ changes }: VersionDiff): string {
  return changes.map(({ spans }) => spans.map(formatSpan).join("").trim()).join("\n");
}
