import type { PlacedChange } from "../../api/edits.ts";
import type { Proposal } from "../../api/proposals.ts";
import type { PlannedWrite, Stored } from "../definition.ts";
import { until } from "./deadline.ts";

/** An announced call may never start, as when the host denies it. Later ones wait this long for it. */
const patienceMs = 2000;

/** The calls that a model made together, with no result of one in sight when it wrote the next. */
export class Step {
  /** What its calls have applied, by document. */
  readonly #applied = new Map<string | null, PlacedChange[]>();
  /** The ids of its calls' proposals, each with the text that it replaces throughout, if it does. */
  readonly proposals = new Map<string, string | undefined>();
  /** Its proposals that a hook did not accept in full. */
  readonly declined: Proposal[] = [];
  /** The arguments of its calls that were refused. */
  readonly refused = new Set<unknown>();
  /** The calls that are queued and have not started. */
  readonly #queued = new Set<unknown>();
  /** The announced calls that are not queued yet, in order. */
  readonly #expected = new Map<unknown, { promise: Promise<void>; resolve: () => void }>();
  #id: string | undefined;
  #last: Promise<unknown> = Promise.resolve();

  /** Marks the step's proposals. */
  get id(): string {
    this.#id ??= crypto.randomUUID();
    return this.#id;
  }

  noteApplied({ docId, request }: PlannedWrite, changes: Stored["changes"]): void {
    if (!Array.isArray(request)) return;
    const placed = changes.map(({ kind, nodeId, lastId, target, refs = [] }) => ({
      kind,
      nodeId,
      lastId,
      target,
      refs,
    }));
    this.#applied.set(docId, [...(this.#applied.get(docId) ?? []), ...placed]);
  }

  /** A call's edits are read once those of the calls before it are applied, though the model wrote them together. */
  listEarlier({ docId }: PlannedWrite): PlacedChange[] | undefined {
    return this.#applied.get(docId);
  }

  /** The arguments of the calls that have yet to start. */
  listUpcoming(): unknown[] {
    return [...this.#queued, ...this.#expected.keys()];
  }

  /** Keeps a call's place: a host's own callbacks can make the SDK start calls out of order. */
  announce(call: unknown): void {
    let resolve = (): void => {};
    const promise = new Promise<void>((done) => {
      resolve = done;
    });
    this.#expected.set(call, { promise, resolve });
  }

  /** Runs `work` once the work of the step's earlier calls has settled. */
  async inOrder<Result>(call: unknown, work: () => Promise<Result>): Promise<Result> {
    const expected = [...this.#expected];
    const place = expected.findIndex(([other]) => other === call);
    if (place > 0) {
      const ahead = expected.slice(0, place).map(([, queued]) => queued.promise);
      await until(() => Promise.all(ahead), undefined, patienceMs);
    }
    this.#queued.add(call);
    const result = this.#last.then(() => {
      this.#queued.delete(call);
      return work();
    });
    this.#last = result.catch(() => {});
    for (const [other, queued] of expected.slice(0, place + 1)) {
      this.#expected.delete(other);
      queued.resolve();
    }
    return result;
  }
}

/** Tells which step a call belongs to. Without messages, the calls that overlap in time are one step. */
export class Steps {
  /** The SDK hands one array of messages to all the calls of a step. */
  readonly #byMessages = new WeakMap<object, Step>();
  #current = new Step();
  #running = 0;

  async within<Result>(
    messages: readonly unknown[] | undefined,
    work: (step: Step) => Promise<Result>,
  ): Promise<Result> {
    if (messages?.length) {
      const step = this.#byMessages.get(messages) ?? new Step();
      this.#byMessages.set(messages, step);
      return work(step);
    }
    this.#running++;
    try {
      return await work(this.#current);
    } finally {
      if (--this.#running === 0) this.#current = new Step();
    }
  }
}
