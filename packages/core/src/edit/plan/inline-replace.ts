import { Fragment, type Mark, type Node } from "prosemirror-model";
import { Transform } from "prosemirror-transform";
import { wordSpans } from "../../diff/index.ts";
import { schema } from "../../prosemirror/schema.ts";

/** A range of a paragraph's content, and the nodes to put there. */
interface Swap {
  from: number;
  to: number;
  nodes: readonly Node[];
}

/** What to put in place of a match, and how to read it as inline Markdown. */
interface Substitute {
  content: string;
  parse: (markdown: string) => Fragment;
}

/** Only the words that differ from the match change, so that the rest keep their marks and are not read as Markdown. */
function swapsFor(from: number, matched: string, { content, parse }: Substitute): Swap[] {
  const to = from + matched.length;
  const hasNewAddress = content
    .match(/(?:\w:\/\/|www\.)[!-~]+/g)
    ?.some((address) => !matched.includes(address));
  const spans = wordSpans(matched.replaceAll("\n", " "), content);
  if (hasNewAddress || spans.some(({ kind, text }) => kind === "added" && /[\r\n\\*_`~[\]<&$]/.test(text))) {
    const [first = "", last = ""] = [spans[0], spans.at(-1)].map((span) =>
      span?.kind === "same" ? span.text : "",
    );
    // An address is read whole, or its link would still lead to the old one.
    const head = hasNewAddress ? first.search(/(?<![!-~])[!-~]*$/) : first.length;
    const tail = hasNewAddress ? last.replace(/^[!-~]+/, "").length : last.length;
    return [
      { from: from + head, to: to - tail, nodes: parse(content.slice(head, content.length - tail)).content },
    ];
  }
  const swaps: Swap[] = [];
  let position = from;
  for (const { kind, text } of spans) {
    const last = swaps.at(-1);
    if (kind === "removed") swaps.push({ from: position, to: position + text.length, nodes: [] });
    if (kind !== "added") position += text.length;
    else if (last?.to === position) last.nodes = [schema.text(text)];
    else swaps.push({ from: position, to: position, nodes: [schema.text(text)] });
  }
  return swaps;
}

/** The content with the swaps made, in one pass. New nodes take the marks that all they replace had, or all around them. */
function swapped(content: Fragment, swaps: readonly Swap[]): Fragment {
  const nodes: Node[] = [];
  let [index, start, position] = [0, 0, 0];
  const takeUpTo = (end: number, taken: Node[]): Node[] => {
    while (position < end) {
      const child = content.child(index);
      const stop = Math.min(end, start + child.nodeSize);
      taken.push(child.isText ? child.cut(position - start, stop - start) : child);
      position = stop;
      if (stop === start + child.nodeSize) [index, start] = [index + 1, stop];
    }
    return taken;
  };
  for (const swap of swaps) {
    takeUpTo(swap.from, nodes);
    const models = swap.from < swap.to ? takeUpTo(swap.to, []) : [nodes.at(-1), content.maybeChild(index)];
    const shared: readonly Mark[] =
      models[0]?.marks.filter((mark) => models.every((model) => mark.isInSet(model?.marks ?? []))) ?? [];
    for (const node of swap.nodes)
      nodes.push(node.mark(node.marks.reduce((set, mark) => mark.addToSet(set), shared)));
  }
  return Fragment.fromArray(takeUpTo(content.size, nodes));
}

const leafText = (leaf: Node): string => (leaf.type.name === "hardBreak" ? "\n" : "\uFFFC");

/**
 * The block with each match in its visible text replaced, checked against the schema, and how many there were.
 * Code blocks are passed over. With `scopeId`, only the item or row that has it is searched.
 */
export function replaceInline(
  block: Node,
  pattern: RegExp,
  substitute: Substitute,
  scopeId: number | undefined,
): { node: Node; count: number } {
  const transform = new Transform(schema.node("doc", null, block));
  const changes: { from: number; old: Fragment; swaps: Swap[] }[] = [];
  let count = 0;
  const search = (parent: Node, offset: number, inScope: boolean): void =>
    parent.forEach((node, position) => {
      const from = offset + position + 1;
      if (!node.isTextblock) search(node, from, inScope || node.attrs.id === scopeId);
      else if (inScope && !node.type.spec.code) {
        const matches = [...node.textBetween(0, node.content.size, "", leafText).matchAll(pattern)];
        const swaps = matches.flatMap((match) => swapsFor(match.index, match[0], substitute));
        if (swaps.length > 0) changes.push({ from, old: node.content, swaps });
        count += matches.length;
      }
    });
  search(transform.doc, 0, scopeId === undefined);
  for (const { from, old, swaps } of changes.reverse())
    transform.replaceWith(from, from + old.size, swapped(old, swaps));
  transform.doc.check();
  return { node: transform.doc.child(0), count };
}
