import { AgentDocsError, type Workspace, type WorkspaceEvent } from "@agent-docs/core";

export interface QueryState<Data> {
  /** Undefined until the first reply, and once the thing is gone or out of reach. */
  data: Data | undefined;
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

/** One read of a workspace, kept current while something listens to it. */
export class Query<Data> {
  state: QueryState<Data> = loadingState;
  readonly listeners = new Set<() => void>();
  readonly definition: QueryDefinition<Data>;
  readonly #workspace: Workspace;
  /** The newest request while it is out. A reply to any other is dropped. */
  #request: Promise<Data> | undefined;
  #outdated = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(workspace: Workspace, definition: QueryDefinition<Data>) {
    this.#workspace = workspace;
    this.definition = definition;
  }

  /** While a request is out, the result that the event is judged against is not known yet. */
  hear(event: WorkspaceEvent): void {
    const data = this.#request ? undefined : this.state.data;
    if (event.type === "reset" || this.definition.concerns(event, data)) this.invalidate();
  }

  /** Loads again soon. A burst of events costs one request, and one more if it came during a request. */
  invalidate(): void {
    if (this.#outdated) return;
    this.#outdated = true;
    queueMicrotask(() => this.#catchUp());
  }

  /** Loads now. It never rejects: a failure becomes the state's `error`. */
  async refresh(): Promise<void> {
    clearTimeout(this.#timer);
    this.#outdated = false;
    const request = (async (): Promise<Data> => this.definition.load(this.#workspace))();
    this.#request = request;
    const state = await request.then(
      (data) => ({ data, error: undefined, loading: false }),
      (error: Error) => ({ data: isPassing(error) ? this.state.data : undefined, error, loading: false }),
    );
    if (this.#request !== request) return;
    this.#request = undefined;
    if (isPassing(state.error)) this.#timer = setTimeout(() => this.invalidate(), retryMs);
    this.#publish(state);
    this.#catchUp();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#request = undefined;
    this.#outdated = false;
  }

  #catchUp(): void {
    if (this.#outdated && !this.#request) void this.refresh();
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
