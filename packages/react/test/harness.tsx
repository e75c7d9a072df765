import { createAgentDocs, inMemoryStorage, type Workspace } from "@agent-docs/core";
import { cleanup, renderHook } from "@testing-library/react";
import type { ReactNode } from "react";
import { onTestFinished } from "vitest";
import { AgentDocsProvider } from "../src/index.ts";

export function setup() {
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  onTestFinished(async () => {
    cleanup();
    await docs.close();
  });
  return { docs, workspace: docs.workspace("ann") };
}

/** Renders a hook in StrictMode, and keeps what every render returned. */
export function mount<Props, Result>(
  first: Workspace,
  useHook: (props: Props) => Result,
  initialProps?: Props,
) {
  let workspace = first;
  const renders: Result[] = [];
  const rendered = renderHook(
    (props: Props) => {
      const result = useHook(props);
      renders.push(result);
      return result;
    },
    {
      initialProps,
      reactStrictMode: true,
      wrapper: ({ children }: { children: ReactNode }) => (
        <AgentDocsProvider workspace={workspace}>{children}</AgentDocsProvider>
      ),
    },
  );
  const switchTo = (next: Workspace) => {
    workspace = next;
    renders.length = 0;
    rendered.rerender(initialProps);
  };
  return { ...rendered, renders, switchTo };
}
