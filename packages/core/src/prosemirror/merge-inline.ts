import { Fragment, Mark, type MarkType, type Node } from "prosemirror-model";
import { mergeText, type TextConflict } from "../diff/index.ts";

/** What a sign stands for: an inline node, the start or the end of a mark, or the start of a further paragraph. */
type Meaning = { node: Node } | { opens: Mark } | { closes: MarkType } | { starts: Node };

/** Writes inline content as text, with a private-use character for each node and for each end of a mark. */
class Signs {
  readonly #inUse: string;
  readonly #byKey = new Map<string, string>();
  readonly #meanings = new Map<string, Meaning>();
  #code = 0xf0000;

  /** No character of `inUse` becomes a sign. */
  constructor(inUse: string) {
    this.#inUse = inUse.match(/\p{Co}/gu)?.join("") ?? "";
  }

  write(blocks: readonly Node[]): string {
    const start = (block: Node): string => this.#sign(JSON.stringify(block.copy()), { starts: block });
    return blocks.map((block, index) => (index > 0 ? start(block) : "") + this.#writeContent(block)).join("");
  }

  #writeContent({ children }: Node): string {
    let text = "";
    let open = Mark.none;
    for (const child of [...children, undefined]) {
      const marks = child?.marks ?? Mark.none;
      for (const mark of open)
        if (!mark.isInSet(marks)) text += this.#sign(mark.type.name, { closes: mark.type });
      for (const mark of marks)
        if (!mark.isInSet(open)) text += this.#sign(JSON.stringify(mark), { opens: mark });
      const node = child?.mark(Mark.none);
      if (node) text += node.text ?? this.#sign(JSON.stringify(node), { node });
      open = marks;
    }
    return text;
  }

  /** The blocks that the text stands for, of which `first` gives the first its type and attributes. */
  read(text: string, first: Node): Node[] {
    let nodes: Node[] = [];
    const blocks = [{ block: first, nodes }];
    let marks = Mark.none;
    for (const piece of text.match(/\p{Co}|\P{Co}+/gu) ?? []) {
      const meaning = this.#meanings.get(piece);
      if (!meaning) nodes.push(first.type.schema.text(piece, marks));
      else if ("node" in meaning) nodes.push(meaning.node.mark(marks));
      else if ("opens" in meaning) marks = meaning.opens.addToSet(marks);
      else if ("closes" in meaning) marks = meaning.closes.removeFromSet(marks);
      else {
        nodes = [];
        blocks.push({ block: meaning.starts, nodes });
      }
    }
    return blocks.map((own) => own.block.copy(Fragment.fromArray(own.nodes)));
  }

  #sign(key: string, meaning: Meaning): string {
    let sign = this.#byKey.get(key);
    if (sign !== undefined) return sign;
    do sign = String.fromCodePoint(this.#code++);
    while (this.#inUse.includes(sign) || !/\p{Co}/u.test(sign));
    this.#byKey.set(key, sign);
    this.#meanings.set(sign, meaning);
    return sign;
  }
}

/** Such as the space at the end of a paragraph, which Markdown does not keep. */
const onlySpacesAreMine = ({ base, ours }: TextConflict): boolean => base.trim() === ours.trim();

/**
 * Merges the content of a paragraph or the like by the rules for text. Each side is the blocks that it has been split
 * into, and so is the result, whose first is of the base's type. `choose` is asked once for each conflict.
 */
export function mergeInline(
  base: Node,
  mine: readonly Node[],
  theirs: readonly Node[],
  choose: () => "mine" | "theirs",
): Node[] {
  const signs = new Signs([base, ...mine, ...theirs].map(({ textContent }) => textContent).join(""));
  const merge = mergeText(signs.write([base]), signs.write(mine), signs.write(theirs));
  let text = "";
  let done = 0;
  for (const conflict of merge.conflicts) {
    if (!onlySpacesAreMine(conflict) && choose() === "mine") continue;
    text += merge.text.slice(done, conflict.start) + conflict.theirs;
    done = conflict.end;
  }
  return signs.read(text + merge.text.slice(done), base);
}
