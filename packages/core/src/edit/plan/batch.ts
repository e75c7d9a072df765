import type { Deletion, Edit, Insertion, Move, NodeRef, Overwrite, Target } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Pausable } from "../../markdown/pausable.ts";
import { parseRef } from "../../markdown/ref.ts";
import { joinReasons, type StoredChange } from "../change.ts";
import {
  locateRef,
  type NodeLocation,
  type Proof,
  requireNode,
  requireSeenNode,
  textAt,
} from "../nodes/locate.ts";
import { requireSeenSection } from "../nodes/sections.ts";
import { joinSources } from "../reader.ts";
import type { BlockReader, EditOptions } from "../types.ts";
import {
  checkMove,
  type InsertionPoint,
  isAlreadyAt,
  resolveDestination,
  sortPosition,
  suitDestination,
  suitSection,
  toTarget,
} from "./anchors.ts";
import { Finder } from "./find.ts";
import { keepOddSpaces } from "./look-alikes.ts";
import { mergeOverlaps } from "./overlaps.ts";
import type { PlannedChange } from "./planned-change.ts";
import { type EditReplacement, planReplacements } from "./replacements.ts";

/** A planned move, and the last of the insertions and moves that go along behind it. */
type PlannedMove = PlannedChange & { follower?: PlannedChange };

/** What an edit overwrites or moves: a node, or the blocks of a section up to the one at index `last`. */
interface Subject {
  place: NodeLocation;
  last: number;
  fields: Pick<StoredChange, "id" | "nodeId" | "before" | "lastId" | "why">;
}

const subjectKey = ({ nodeId, lastId }: Subject["fields"]): number | string =>
  lastId === undefined ? (nodeId as number) : `${nodeId}-${lastId}`;

/** Gathers a batch's edits, each read against the same version, with one planned change for each node that they overwrite. */
class Batch {
  /** Insertions and moves, in the order in which those that share a place end up. */
  readonly #placed: PlannedChange[] = [];
  /** By `subjectKey`. */
  readonly #moves = new Map<number | string, PlannedMove>();
  readonly #overwrites = new Map<number | string, PlannedChange>();
  /** The subjects whose refs have been checked. That reads all their text, however often a batch names them. */
  readonly #proven = new Map<string, Subject>();
  readonly #replacements: EditReplacement[] = [];
  readonly #finder: Finder;
  readonly #reader: BlockReader;
  readonly #options: EditOptions;
  readonly #proof: Proof;

  constructor(reader: BlockReader, options: EditOptions) {
    this.#reader = reader;
    this.#options = options;
    this.#proof = !options.agent ? "none" : options.unreviewed ? "allText" : "fullRef";
    this.#finder = new Finder(reader, options);
  }

  *add(edit: Edit, order: number): Pausable {
    const reader = this.#reader;
    switch (edit.op) {
      case "replaceText":
        for (const { index, last, start, end, text, count } of yield* this.#finder.find(edit))
          this.#replacements.push({ index, last, start, end, text, count, edit, order });
        yield;
        break;
      case "move":
        this.#move(edit, order);
        break;
      case "insertBefore":
      case "insertAfter":
        this.#insert(resolveDestination(reader, edit.op, edit.ref, edit.content, this.#options), edit, order);
        break;
      default:
        if (edit.op !== "delete" && "edge" in parseRef(edit.ref) && !locateRef(reader, edit.ref))
          this.#insert({ kind: "insertAfter", anchor: undefined }, edit, order);
        else this.#overwrite(edit, order);
    }
  }

  *plans(): Pausable<PlannedChange[]> {
    const replacing = yield* planReplacements(
      this.#reader,
      this.#replacements,
      this.#overwrites,
      this.#options,
    );
    const dropped = new Set<PlannedChange>();
    const staying = [...this.#overwrites.values(), ...replacing].filter(({ change }) => {
      const move = this.#moves.get(subjectKey(change));
      if (!move) return true;
      if (change.after === "") dropped.add(move);
      else
        move.change = {
          ...change,
          kind: "move",
          target: move.change.target,
          ...joinReasons([move.change, change]),
        };
      return change.after === "";
    });
    return [...this.#placed.filter((plan) => !dropped.has(plan)), ...staying];
  }

  #requireSubject(edit: Overwrite | Deletion | Move): Subject {
    // A move loses no text, so the heading's ref is enough.
    const proof = edit.section && edit.op === "move" && this.#proof === "allText" ? "fullRef" : this.#proof;
    const key = JSON.stringify([edit.ref, edit.section, proof]);
    const subject =
      this.#proven.get(key) ?? (edit.section ? this.#readSection(edit.ref, proof) : this.#readNode(edit.ref));
    // Text that is already so is done, whatever was read.
    const isDone = !edit.section && "content" in edit && edit.content === subject.fields.before;
    if (!isDone && !this.#proven.has(key)) {
      if (!edit.section) requireSeenNode(this.#reader, edit.ref, proof);
      this.#proven.set(key, subject);
    }
    return { ...subject, fields: { ...subject.fields, ...joinReasons([edit]) } };
  }

  #readNode(ref: NodeRef): Subject {
    const place = requireNode(this.#reader, ref);
    return { place, last: place.index, fields: { id: "", nodeId: place.id, before: textAt(place) } };
  }

  #readSection(ref: NodeRef, proof: Proof): Subject {
    const { place, last, blocks } = requireSeenSection(this.#reader, ref, proof);
    const lastId = last > place.index ? { lastId: this.#reader.at(last).id } : {};
    return { place, last, fields: { id: "", nodeId: place.id, before: joinSources(blocks), ...lastId } };
  }

  #overwrite(edit: Overwrite | Deletion, order: number): void {
    const { place, last, fields } = this.#requireSubject(edit);
    const content = edit.op !== "delete" && /\S/.test(edit.content) ? edit.content : "";
    const after = this.#options.agent ? keepOddSpaces(fields.before, content) : content;
    const change: StoredChange = { ...fields, kind: after === "" ? "delete" : edit.op, after };
    this.#overwrites.set(subjectKey(fields), { change, order, place, last });
  }

  /** The earlier move that takes a destination along: of its anchor, or of a section at whose edge it lies. */
  #findLeader({ kind, anchor }: InsertionPoint): PlannedMove | undefined {
    if (!anchor) return undefined;
    const isAtEdge = ({ change: { nodeId, lastId } }: PlannedMove): boolean =>
      lastId !== undefined && anchor.id === (kind === "insertAfter" ? lastId : nodeId);
    return this.#moves.get(anchor.id) ?? [...this.#moves.values()].find(isAtEdge);
  }

  /** Adds an insertion or move. If an earlier edit moves its anchor, it goes along. */
  #put(destination: InsertionPoint, make: (destination: InsertionPoint) => PlannedChange): PlannedChange {
    const leader = this.#findLeader(destination);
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

  #insert(wanted: InsertionPoint, edit: Insertion | Overwrite, order: number): void {
    if (!/\S/.test(edit.content)) return;
    this.#put(suitDestination(this.#reader, wanted, edit.content, this.#options), (destination) => ({
      change: { id: "", ...toTarget(destination), before: "", after: edit.content, ...joinReasons([edit]) },
      order,
      anchor: destination.anchor,
    }));
  }

  #move(edit: Move, order: number): void {
    const reader = this.#reader;
    const anchorRef = edit.before ?? edit.after;
    if (anchorRef === undefined || (edit.before !== undefined && edit.after !== undefined)) {
      throw new AgentDocsError(
        "invalid_input",
        "A move needs either `before` or `after`, with the ref of the node to put it beside.",
      );
    }
    const { place, last, fields } = this.#requireSubject(edit);
    const kind = edit.before === undefined ? "insertAfter" : "insertBefore";
    const named = resolveDestination(reader, kind, anchorRef, fields.before, this.#options);
    if (named.anchor?.id === place.id) return;
    const wanted = edit.section ? suitSection(reader, named, place) : named;
    const key = subjectKey(fields);
    const earlier = this.#moves.get(key);
    if (earlier) this.#placed.splice(this.#placed.indexOf(earlier), 1);
    this.#moves.delete(key);
    if (!this.#findLeader(wanted) && isAlreadyAt(reader, place, last, wanted)) return;
    const plan = this.#put(wanted, (destination) => {
      checkMove(place, last, destination);
      const change: StoredChange = {
        ...fields,
        kind: "move",
        after: fields.before,
        target: toTarget(destination),
      };
      return { change, order, place, last, anchor: destination.anchor };
    });
    this.#moves.set(key, plan);
  }
}

function inDocumentOrder(reader: BlockReader, plans: readonly PlannedChange[]): StoredChange[] {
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
export function* planEdits(
  reader: BlockReader,
  edits: readonly Edit[],
  options: EditOptions,
): Pausable<StoredChange[]> {
  const batch = new Batch(reader, options);
  for (const [order, edit] of edits.entries()) {
    try {
      yield* batch.add(edit, order);
    } catch (error) {
      if (edits.length === 1 || !(error instanceof AgentDocsError)) throw error;
      const message = `Edit ${order + 1} of ${edits.length} failed, so none was made. ${error.message}`;
      throw new AgentDocsError(error.code, message, { ...error.details, edit: order });
    }
  }
  return inDocumentOrder(reader, mergeOverlaps(reader, yield* batch.plans(), options));
}
