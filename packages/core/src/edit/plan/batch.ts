import type { Change, Edit, Target } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import { parseRef } from "../../markdown/ref.ts";
import { locateRef, type NodeLocation, requireSeenNode, textAt } from "../nodes/locate.ts";
import type { BlockReader, EditOptions, Patch } from "../types.ts";
import {
  checkMove,
  type Destination,
  isAlreadyAt,
  resolveDestination,
  sortPosition,
  suitDestination,
  toTarget,
} from "./anchors.ts";
import { Finder } from "./find.ts";
import { mergeOverlaps } from "./overlaps.ts";
import type { PlannedChange } from "./planned-change.ts";
import { type EditReplacement, planReplacements } from "./replacements.ts";

type Move = Extract<Edit, { op: "move" }>;

/** Gathers a batch's edits, each read against the same version, with one planned change for each node that they overwrite. */
class Batch {
  /** Insertions and moves, in the order in which those that share a place end up. */
  readonly #placed: PlannedChange[] = [];
  readonly #moves = new Map<number, PlannedChange & { follower?: PlannedChange }>();
  readonly #overwrites = new Map<number, PlannedChange>();
  readonly #wanted: EditReplacement[] = [];
  readonly #finder: Finder;
  readonly #reader: BlockReader;
  readonly #options: EditOptions;

  constructor(reader: BlockReader, options: EditOptions) {
    this.#reader = reader;
    this.#options = options;
    this.#finder = new Finder(reader);
  }

  add(edit: Edit, order: number): void {
    const reader = this.#reader;
    if (edit.op === "replaceText") {
      for (const found of this.#finder.find(edit)) this.#wanted.push({ ...found, edit, order });
    } else if (edit.op === "move") this.#move(edit, order);
    else if (edit.op === "delete") this.#overwrite(this.#seen(edit), "delete", "", order);
    else if (edit.op === "insertBefore" || edit.op === "insertAfter") {
      this.#insert(resolveDestination(reader, edit.op, edit.ref), edit.content, order);
    } else if ("edge" in parseRef(edit.ref) && !locateRef(reader, edit.ref)) {
      this.#insert({ kind: "insertAfter", anchor: undefined }, edit.content, order);
    } else this.#overwrite(this.#seen(edit), edit.op, edit.content, order);
  }

  plans(): PlannedChange[] {
    const replacing = planReplacements(this.#reader, this.#wanted, this.#overwrites);
    const dropped = new Set<PlannedChange>();
    const staying = [...this.#overwrites.values(), ...replacing].filter(({ change }) => {
      const move = change.lastId === undefined ? this.#moves.get(change.nodeId as number) : undefined;
      if (!move) return true;
      if (change.after === "") dropped.add(move);
      else move.change = { ...change, kind: "move", target: move.change.target };
      return change.after === "";
    });
    return [...this.#placed.filter((plan) => !dropped.has(plan)), ...staying];
  }

  #seen({ ref }: Pick<Move, "ref">): NodeLocation {
    return requireSeenNode(this.#reader, ref, this.#options.agent === true);
  }

  #overwrite(place: NodeLocation, kind: Change["kind"], content: string, order: number): void {
    const after = /\S/.test(content) ? content : "";
    const change: Change = {
      id: "",
      kind: after === "" ? "delete" : kind,
      nodeId: place.id,
      before: textAt(place),
      after,
    };
    this.#overwrites.set(place.id, { change, order, place, last: place.index });
  }

  /** Adds an insertion or move. If an earlier edit moves its anchor, it goes along. */
  #put(destination: Destination, make: (destination: Destination) => PlannedChange): PlannedChange {
    const leader = destination.anchor && this.#moves.get(destination.anchor.id);
    const plan = make(
      leader ? { kind: (leader.change.target as Target).kind, anchor: leader.anchor } : destination,
    );
    if (!leader) this.#placed.push(plan);
    else if (destination.kind === "insertBefore") this.#placed.splice(this.#placed.indexOf(leader), 0, plan);
    else {
      const follower = leader.follower && this.#placed.includes(leader.follower) ? leader.follower : leader;
      this.#placed.splice(this.#placed.indexOf(follower) + 1, 0, plan);
      leader.follower = plan;
    }
    return plan;
  }

  #insert(wanted: Destination, content: string, order: number): void {
    if (!/\S/.test(content)) return;
    this.#put(suitDestination(this.#reader, wanted, content, this.#options), (destination) => ({
      change: { id: "", ...toTarget(destination), before: "", after: content },
      order,
      anchor: destination.anchor,
    }));
  }

  #move(edit: Move, order: number): void {
    const anchorRef = edit.before ?? edit.after;
    if (anchorRef === undefined || (edit.before !== undefined && edit.after !== undefined)) {
      throw new AgentDocsError(
        "invalid_input",
        "A move needs either `before` or `after`, with the ref of the node to put it beside.",
      );
    }
    const place = this.#seen(edit);
    const wanted = resolveDestination(
      this.#reader,
      edit.before === undefined ? "insertAfter" : "insertBefore",
      anchorRef,
    );
    if (wanted.anchor?.id === place.id) return;
    const earlier = this.#moves.get(place.id);
    if (earlier) this.#placed.splice(this.#placed.indexOf(earlier), 1);
    this.#moves.delete(place.id);
    const followsMove = wanted.anchor && this.#moves.has(wanted.anchor.id);
    if (!followsMove && isAlreadyAt(this.#reader, place, wanted)) return;
    const text = textAt(place);
    const plan = this.#put(wanted, (destination) => {
      checkMove(place, destination);
      const change: Change = {
        id: "",
        kind: "move",
        nodeId: place.id,
        before: text,
        after: text,
        target: toTarget(destination),
      };
      return { change, order, place, last: place.index, anchor: destination.anchor };
    });
    this.#moves.set(place.id, plan);
  }
}

function inDocumentOrder(reader: BlockReader, plans: readonly PlannedChange[]): Change[] {
  const positioned = plans.map(({ change, place, anchor }) => {
    const { kind } = change.target ?? change;
    const isPlaced = kind === "insertBefore" || kind === "insertAfter";
    const [index, offset] = isPlaced
      ? sortPosition(reader, { kind, anchor })
      : [place?.index ?? 0, place?.innerNode?.start ?? 0];
    return { change, index, offset };
  });
  return positioned
    .sort((one, other) => one.index - other.index || one.offset - other.offset)
    .map(({ change }) => change);
}

/** The edits as changes that do not overlap, in document order. They have no ids, and are not yet fitted to their places. */
export function planEdits(reader: BlockReader, edits: readonly Edit[], options: EditOptions): Change[] {
  const batch = new Batch(reader, options);
  edits.forEach((edit, order) => {
    try {
      batch.add(edit, order);
    } catch (error) {
      if (edits.length === 1 || !(error instanceof AgentDocsError)) throw error;
      const message = `Edit ${order + 1} of ${edits.length} failed, so none was made. ${error.message}`;
      throw new AgentDocsError(error.code, message, { ...error.details, edit: order });
    }
  });
  return inDocumentOrder(reader, mergeOverlaps(reader, batch.plans(), options));
}

/** Those of the patch's changes that change something, with their ids. */
export function numberChanges<Kind extends Change>(
  reader: BlockReader,
  patch: Patch,
  changes: readonly Kind[],
): Kind[] {
  if (patch.splices.length === 0 && patch.lead === reader.lead) return [];
  return changes
    .filter(({ before, after, target, gaps }) => before !== after || target || gaps)
    .map((change, index) => ({ ...change, id: `c${index + 1}` }));
}
