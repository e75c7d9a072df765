import { AgentDocsError } from "@agent-docs/core";
import { useEffect, useMemo, useRef, useSyncExternalStore } from "react";
import { useStore } from "./provider.ts";
import { loadingState, type QueryDefinition, type QueryState } from "./query.ts";
import type { Store } from "./store.ts";

export interface QueryResult<Data> extends QueryState<Data> {
  /** Loads again now. Events do this by themselves. */
  refresh(): Promise<void>;
}

export interface QueryOptions {
  /** While new inputs load, keeps showing the last result that had the same `series`. Never across workspaces. */
  series?: string;
}

const idleState: QueryState<never> = { data: undefined, error: undefined, loading: false };

/** Any read of the workspace, kept current. The other hooks are made of it. Null reads nothing. */
export function useWorkspaceQuery<Data>(
  definition: QueryDefinition<Data> | null,
  { series }: QueryOptions = {},
): QueryResult<Data> {
  const store = useStore();
  const key = definition && JSON.stringify(definition.key);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the key stands for the definition.
  const source = useMemo(() => createSource(store, key, definition), [store, key]);
  const state = useSyncExternalStore(source.subscribe, source.current, source.initial) as QueryState<Data>;

  const shown = useRef<{ store: Store; series: string | undefined; data: Data | undefined }>(undefined);
  useEffect(() => {
    if (!state.loading) shown.current = { store, series, data: state.data };
  }, [store, series, state]);
  const last = shown.current;
  const keepsLast = state.loading && series !== undefined && last?.store === store && last.series === series;
  const data = keepsLast ? last.data : state.data;

  return useMemo(() => ({ ...state, data, refresh: source.refresh }), [state, data, source]);
}

interface Source {
  subscribe(listener: () => void): () => void;
  current(): QueryState<unknown>;
  /** What a server renders, and so what hydration must start from. */
  initial(): QueryState<unknown>;
  refresh(): Promise<void>;
}

function createSource(store: Store, key: string | null, definition: QueryDefinition<unknown> | null): Source {
  if (key === null || !definition)
    return {
      subscribe: () => () => {},
      current: () => idleState,
      initial: () => idleState,
      refresh: async () => {},
    };
  return {
    subscribe: (listener) => store.watch(key, definition, listener),
    current: () => store.readState(key),
    initial: () => loadingState,
    refresh: () => store.refresh(key),
  };
}

/** Resolves as `write` does, once the hook shows its outcome, so nothing waits on the event stream. */
export function thenRefresh<Result>(write: Promise<Result>, query: QueryResult<unknown>): Promise<Result> {
  return write.finally(query.refresh);
}

/** For an action of a hook that may have been given no id. */
export function requireId(id: string | null | undefined): string {
  if (id == null) throw new AgentDocsError("invalid_input", "The hook has no document. Give it an id first.");
  return id;
}
