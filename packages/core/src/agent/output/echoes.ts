import { splitMarkdown } from "../../markdown/split.ts";
import type { ToolContext } from "../definition.ts";

/** Refs where getDocText puts them: alone on a line, or at the start of one. */
const refLine = /^[ \t]*#(\d{1,9}[a-z]{3})[ \t]*(?:\r\n|\r|\n|$)/gm;
const leadingRefs = /^(?:#?\d{1,9}[a-z]{3} ){1,100}/gm;
/** The lines that getDocText puts above its first ref and below its text. */
const pageHeader = /^\[(?:".*", )?(?:version \d+|in part)\]\r?\n(?=#\d{1,9}[a-z]{3}\r?\n)/;
const pageFooter =
  /\r?\n\[(?:More follows\. Repeat the call|Proposals that await the user, not shown).*\]$/gm;
const checkedAtOnce = 200;

/** Removes the refs for which `isEcho` holds, where getDocText would have put them, and its notes on a page. */
export function removeRefs(markdown: string, isEcho: (ref: string) => boolean): string {
  const unless = (whole: string, ref: string): string => (isEcho(ref) ? "" : whole);
  return markdown
    .replace(pageHeader, "")
    .replace(pageFooter, "")
    .replace(refLine, unless)
    .replace(leadingRefs, (refs) => refs.replace(/#?(\w+) /g, unless));
}

function refsIn(markdown: string): string[] {
  const refs: string[] = [];
  removeRefs(markdown, (ref) => {
    refs.push(ref);
    return false;
  });
  return refs;
}

/** Ref lines that open a paragraph and have more below them, which is how a model copies or invents one. */
function openingRefs(markdown: string): string[] {
  const { blocks } = splitMarkdown(markdown, { maxDepth: Number.POSITIVE_INFINITY, fragment: true });
  return blocks.flatMap(({ source, gap }, index) => {
    const [, ref, rest] = /^#(\d+[a-z]{3})[ \t]*([\r\n]|$)/.exec(source) ?? [];
    const followed = rest !== "" || (index + 1 < blocks.length && /^\r?\n$/.test(gap));
    return ref && followed && !/^[\da-f]+$/.test(ref) ? [ref] : [];
  });
}

/**
 * Removes the refs that a model echoed into its texts. `#123abc` may as well be a colour or a tag, so its shape is
 * not enough: it must be a ref that was shown, or a ref of the document, or be laid out just as a ref line is and
 * be no part of the document's own text.
 */
export async function withoutEchoes(
  texts: readonly string[],
  docId: string | null,
  { workspace, shown }: ToolContext,
): Promise<string[]> {
  const candidates = new Set(texts.flatMap(refsIn));
  if (candidates.size === 0) return [...texts];
  const echoes = new Set([...candidates].filter((ref) => shown.hasRef(ref)));
  const unknown = [...candidates].filter((ref) => !echoes.has(ref));
  for (let start = 0; docId !== null && start < unknown.length; start += checkedAtOnce) {
    const nodes = await workspace.documents.findNodes(docId, unknown.slice(start, start + checkedAtOnce));
    for (const node of nodes) if (node) echoes.add(node.ref);
  }
  const doubtful = unknown.length > 0 ? texts.flatMap(openingRefs).filter((ref) => !echoes.has(ref)) : [];
  const stored = doubtful.length > 0 && docId !== null ? (await workspace.documents.get(docId)).content : "";
  const real = new Set(refsIn(stored));
  for (const ref of doubtful) if (!real.has(ref)) echoes.add(ref);
  return texts.map((text) => removeRefs(text, (ref) => echoes.has(ref)));
}
