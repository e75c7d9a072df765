import type { Workspace } from "@agent-docs/core";
import { createContext, createElement, type ReactElement, type ReactNode, useContext, useMemo } from "react";
import { Store } from "./store.ts";

const StoreContext = createContext<Store | null>(null);

export interface AgentDocsProviderProps {
  /** Local or remote. Keep the object stable: given another, every hook starts from nothing in that same render. */
  workspace: Workspace;
  children?: ReactNode;
}

export function AgentDocsProvider({ workspace, children }: AgentDocsProviderProps): ReactElement {
  const store = useMemo(() => new Store(workspace), [workspace]);
  return createElement(StoreContext.Provider, { value: store }, children);
}

export function useStore(): Store {
  const store = useContext(StoreContext);
  if (!store) throw new Error("Agent Docs hooks need an <AgentDocsProvider workspace={…}> above them.");
  return store;
}

/** The provider's workspace, for any call that has no hook. */
export function useWorkspace(): Workspace {
  return useStore().workspace;
}
