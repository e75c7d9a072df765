import type { Workspace, WorkspaceEvent } from "@agent-docs/core";
import { loadingState, Query, type QueryDefinition, type QueryState } from "./query.ts";

/** How long the first loads wait for the subscription. After that they go ahead, and repeat once it is ready. */
const readyMs = 500;

/** The live queries of one workspace, over one subscription. It does nothing until a hook is mounted. */
export class Store {
  readonly workspace: Workspace;
  readonly #queries = new Map<string, Query<unknown>>();
  #disconnect: (() => void) | undefined;
  #isStarted = false;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
  }

  readState(key: string): QueryState<unknown> {
    return this.#queries.get(key)?.state ?? loadingState;
  }

  async refresh(key: string): Promise<void> {
    await this.#queries.get(key)?.refresh();
  }

  watch(key: string, definition: QueryDefinition<unknown>, listener: () => void): () => void {
    const known = this.#queries.get(key);
    const query = known ?? new Query(this.workspace, definition);
    this.#queries.set(key, query);
    query.listeners.add(listener);
    this.#disconnect ??= this.#connect();
    if (!known && this.#isStarted) query.invalidate();
    return () => {
      query.listeners.delete(listener);
      // React unsubscribes just before it subscribes again, in StrictMode and when a hook's inputs change.
      queueMicrotask(() => this.#dropIfUnused(key, query));
    };
  }

  #dropIfUnused(key: string, query: Query<unknown>): void {
    if (query.listeners.size > 0 || this.#queries.get(key) !== query) return;
    query.stop();
    this.#queries.delete(key);
    if (this.#queries.size > 0) return;
    this.#disconnect?.();
    this.#disconnect = undefined;
    this.#isStarted = false;
  }

  #connect(): () => void {
    const start = (): void => {
      clearTimeout(timer);
      this.#isStarted = true;
      this.#onEvent({ type: "reset", seq: 0 });
    };
    const timer = setTimeout(start, readyMs);
    const unsubscribe = this.workspace.subscribe((event) => this.#onEvent(event), { onReady: start });
    return () => {
      clearTimeout(timer);
      unsubscribe();
    };
  }

  #onEvent(event: WorkspaceEvent): void {
    for (const query of this.#queries.values()) query.hear(event);
  }
}
