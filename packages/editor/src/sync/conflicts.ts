import {
  applyNodeChanges,
  diffNodes,
  isIdChange,
  mergeNodes,
  type NodeChange,
} from "@agent-docs/core/markdown";
import { Fragment, type Node } from "prosemirror-model";
import { Transform } from "prosemirror-transform";
import type { Surface } from "../surface.ts";

export type Resolution = "mine" | "theirs" | "both";

/** The changes that would put someone else's words in place of the person's, within one paragraph or the like. */
export type Conflict = NodeChange[];

function applyTo(doc: Node, changes: readonly NodeChange[]): Node {
  const transform = new Transform(doc);
  applyNodeChanges(transform, changes);
  return transform.doc;
}

/** The change as an insertion of their words, before the person's. */
function keepBoth(doc: Node, change: NodeChange): NodeChange[] {
  if (!("content" in change)) return [change];
  const { from, to, content } = change;
  if (content.size === 0) return [];
  const seam = content.textBetween(0, content.size).slice(-1) + doc.textBetween(from, to).charAt(0);
  const needsSpace =
    content.lastChild?.isInline && /^[^\s\p{sc=Han}][\p{L}\p{N}](?<!\p{sc=Han})$/u.test(seam);
  return [
    {
      from,
      to: from,
      content: needsSpace ? content.append(Fragment.from(doc.type.schema.text(" "))) : content,
    },
  ];
}

/**
 * Where the person and someone else changed the same words, the editor shows the person's and the workspace keeps the
 * other's, until the person chooses. All other typing is saved meanwhile.
 */
export class Conflicts {
  readonly #surface: Surface;
  /** The document with each side's words, when they were last compared. */
  #sides: { mine: Node; theirs: Node } | undefined;

  constructor(surface: Surface) {
    this.#surface = surface;
  }

  /** The editor's document, with the other's words wherever there is a conflict. */
  get storable(): Node {
    const mine = this.#surface.doc;
    if (!this.#sides) return mine;
    if (this.#sides.mine !== mine)
      this.#sides = { mine, theirs: mergeNodes(this.#sides.mine, mine, this.#sides.theirs, "theirs").node };
    return this.#sides.theirs;
  }

  /** The editor's document, with both sides' words wherever there is a conflict. */
  get withBoth(): Node {
    const { doc } = this.#surface;
    return applyTo(
      doc,
      this.list()
        .flat()
        .flatMap((change) => keepBoth(doc, change)),
    );
  }

  list(): Conflict[] {
    const { doc } = this.#surface;
    const changes = diffNodes(doc, this.storable).filter((change) => !isIdChange(change));
    if (changes.length === 0) this.#sides = undefined;
    const byPlace = Map.groupBy(changes, ({ from }) => {
      const $from = doc.resolve(from);
      return $from.parent.inlineContent ? $from.before() : from;
    });
    return [...byPlace.values()];
  }

  /** Brings the editor to the merge of `mine` and `theirs`. `isChosen` is that of `Surface.change`. */
  merge(base: Node, mine: Node, theirs: Node, isChosen?: (change: NodeChange) => boolean): void {
    const { doc } = this.#surface;
    const { node, conflicts } = mergeNodes(base, mine, theirs);
    const shown = this.#sides ? mergeNodes(this.storable, doc, node).node : node;
    const storable = conflicts > 0 ? mergeNodes(base, mine, theirs, "theirs").node : node;
    this.#sides = shown === storable ? undefined : { mine: shown, theirs: storable };
    this.#surface.change(diffNodes(doc, shown), isChosen);
  }

  /** Ends the conflicts that `isMeant` picks. The person can undo what that does to the text. */
  resolve(resolution: Resolution, isMeant: (conflict: Conflict) => boolean = () => true): void {
    const { doc } = this.#surface;
    const all = this.list();
    const meant = all.filter(isMeant).flat();
    const open = all.filter((conflict) => !isMeant(conflict)).flat();
    this.#sides = open.length > 0 ? { mine: doc, theirs: applyTo(doc, open) } : undefined;
    if (resolution === "mine") return;
    this.#surface.change(
      resolution === "both" ? meant.flatMap((change) => keepBoth(doc, change)) : meant,
      () => true,
    );
  }
}
