import { AgentDocsError, type Workspace, type WorkspaceEvent } from "@agent-docs/core";

export interface QueryState<Data> {
  /** Undefined until the first reply. A list or a search keeps the last while a new filter or page loads. */
  data: Data | undefined;
  /** The last read's failure. After `storage_failed` the data stays and the read is tried again; any other clears it. */
  error: Error | undefined;
  /** There is no reply yet for these inputs. A refresh in the background does not set it. */
  loading: boolean;
}

export interface QueryDefinition<Data> {
  /** Plain JSON that holds every input of `load` and `concerns`. Hooks with equal keys share one request. */
  key: unknown[];
  load(workspace: Workspace): Promise<Data>;
  /** Whether the event may change the result. A `reset` always does. `data` is the result, if it is known. */
  concerns(event: WorkspaceEvent, data: Data | undefined): boolean;
}

export const loadingState: QueryState<never> = { data: undefined, error: undefined, loading: true };

const retryMs = 5000;
const maxRestMs = 1000;

/** One read of a workspace, kept current while something listens to it. */
export class Query<Data> {
  state: QueryState<Data> = loadingState;
  readonly listeners = new Set<() => void>();
  readonly #definition: QueryDefinition<Data>;
  readonly #workspace: Workspace;
  /** The newest request while it is out, and the events since it began. A reply to any other is dropped. */
  #request: { done: Promise<void>; heard: WorkspaceEvent[] } | undefined;
  #isOutdated = false;
  /** When events may cause the next read. */
  #restsUntil = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(workspace: Workspace, definition: QueryDefinition<Data>) {
    this.#workspace = workspace;
    this.#definition = definition;
  }

  /** An event that comes during a request is judged again by its reply, which may already show it. */
  hear(event: WorkspaceEvent): void {
    const data = this.#request ? undefined : this.state.data;
    if (event.type !== "reset" && !this.#definition.concerns(event, data)) return;
    if (this.#request) this.#request.heard.push(event);
    else this.invalidate();
  }

  /** Loads again soon. It first rests for as long as the last read took, so that a burst of writes is not held up. */
  invalidate(): void {
    if (this.#isOutdated) return;
    this.#isOutdated = true;
    const load = (): void => void (this.#isOutdated && this.refresh());
    const rest = this.#restsUntil - performance.now();
    clearTimeout(this.#timer);
    if (rest > 0) this.#timer = setTimeout(load, rest);
    else queueMicrotask(load);
  }

  /** Loads now, and resolves once that reply or a later one is shown. A failure becomes the state's `error`. */
  refresh(): Promise<void> {
    this.stop();
    const start = performance.now();
    const done: Promise<void> = this.#load().then((state) => {
      const request = this.#request;
      if (request?.done !== done) return request?.done;
      this.#request = undefined;
      this.#restsUntil = performance.now() + Math.min(performance.now() - start, maxRestMs);
      if (isPassing(state.error)) this.#timer = setTimeout(() => this.invalidate(), retryMs);
      this.#publish(state);
      for (const event of request.heard) this.hear(event);
    });
    this.#request = { done, heard: [] };
    return done;
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#request = undefined;
    this.#isOutdated = false;
  }

  async #load(): Promise<QueryState<Data>> {
    try {
      return { data: await this.#definition.load(this.#workspace), error: undefined, loading: false };
    } catch (error) {
      return { data: isPassing(error) ? this.state.data : undefined, error: error as Error, loading: false };
    }
  }

  #publish(next: QueryState<Data>): void {
    const { data, error, loading } = this.state;
    const sameData = JSON.stringify(next.data) === JSON.stringify(data);
    if (sameData && !loading && next.error?.message === error?.message) return;
    this.state = sameData ? { ...next, data } : next;
    for (const listener of [...this.listeners]) listener();
  }
}

/** A storage or network failure says nothing against the data on show, and may be over soon. */
function isPassing(error: unknown): boolean {
  return error instanceof AgentDocsError && error.code === "storage_failed";
}
