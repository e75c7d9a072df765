import type { SharedDocument } from "@agent-docs/core";
import { openShare } from "@agent-docs/http";
import { type ReactElement, useEffect, useState } from "react";
import { Brand } from "./ui/brand.tsx";
import { Empty } from "./ui/empty.tsx";
import { Markdown } from "./ui/markdown.tsx";

/** What anyone with a share link sees. It needs no user. */
export function SharePage({ token }: { token: string }): ReactElement {
  const [shared, setShared] = useState<SharedDocument>();
  const [error, setError] = useState<Error & { code?: string }>();
  useEffect(() => {
    openShare(token).then(setShared, setError);
  }, [token]);

  return (
    <div className="share-page">
      <header className="bar">
        <Brand />
        <span className="grow clip muted">{shared?.title}</span>
        <span className="badge">Read only</span>
      </header>
      <main className="sheet">
        {shared && <title>{shared.title}</title>}
        {shared && <Markdown text={shared.content} />}
        {error && (
          <Empty title="This link does not open">
            {error.code === "not_found"
              ? "It has expired or been revoked. Ask for a new one."
              : error.message}
          </Empty>
        )}
      </main>
    </div>
  );
}
