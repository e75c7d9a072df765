import type { ToolContext } from "../definition.ts";

/** Refs where getDocText puts them: alone on a line, or at the start of one. */
const refLine = /^[ \t]*#(\d{1,9}[a-z]{3})(?: \(pending\))?[ \t]*(?:\r\n|\r|\n|$)/gm;
const leadingRefs = /^(?:#?\d{1,9}[a-z]{3} (?:\(pending\) )?){1,100}/gm;
/** The lines that getDocText puts above its first ref and below its text. */
const pageHeader = /^\[(?:".*", )?(?:tags \[.*\], )?(?:version \d+|in part)\]\r?\n(?=#?\d{1,9}[a-z]{3}\s)/;
const pageFooter =
  /\r?\n\[(?:More follows\. Repeat the call|Shown as if accepted:|Other proposals wait).*\]$/gm;
const checkedAtOnce = 200;

/** Removes the refs for which `isEcho` holds, where getDocText would have put them, and its notes on a page. */
export function removeRefs(markdown: string, isEcho: (ref: string) => boolean): string {
  const unless = (whole: string, ref: string): string => (isEcho(ref) ? "" : whole);
  return markdown
    .replace(pageHeader, "")
    .replace(pageFooter, "")
    .replace(refLine, unless)
    .replace(leadingRefs, (refs) => refs.replace(/#?(\w+) (?:\(pending\) )?/g, unless));
}

function listRefs(markdown: string): string[] {
  const refs: string[] = [];
  removeRefs(markdown, (ref) => {
    refs.push(ref);
    return false;
  });
  return refs;
}

/**
 * Removes the refs that a model echoed into its texts. `#2024tax` is a tag and `#123abc` a colour, so the shape is
 * not enough: it must be a ref that this set showed, or one of the document's, which an earlier request showed.
 */
export async function withoutEchoes(
  texts: readonly string[],
  docId: string | null,
  { workspace, shown }: ToolContext,
): Promise<string[]> {
  const candidates = new Set(texts.flatMap(listRefs));
  if (candidates.size === 0) return [...texts];
  const echoes = new Set([...candidates].filter((ref) => shown.has(ref)));
  const unknown = [...candidates].filter((ref) => !echoes.has(ref));
  for (let start = 0; docId !== null && start < unknown.length; start += checkedAtOnce) {
    const nodes = await workspace.documents.findNodes(docId, unknown.slice(start, start + checkedAtOnce));
    for (const node of nodes) if (node) echoes.add(node.ref);
  }
  return texts.map((text) => removeRefs(text, (ref) => echoes.has(ref)));
}
