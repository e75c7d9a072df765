import { plainText } from "@agent-docs/core/markdown";
import { useSearch } from "@agent-docs/react";
import type { ReactElement } from "react";
import { useLocation } from "wouter";
import { libraryPath, type Open } from "../paths.ts";
import { Problem } from "../ui/action.tsx";
import { Empty } from "../ui/empty.tsx";

const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();

export function SearchResults({ query, onOpen }: { query: string; onOpen: Open }): ReactElement {
  const { data: hits, loading, error, hasMore, loadMore } = useSearch(query, { timeZone });
  const [, navigate] = useLocation();
  return (
    <section className="scroll hits" aria-label="Search results" aria-busy={loading}>
      <Problem error={error} />
      {hits?.length === 0 && <Empty title="Nothing found" />}
      {hits?.map(({ documentId, type, ref, title, path, snippet }) => (
        <button
          key={`${documentId} ${ref}`}
          type="button"
          className="entry"
          onClick={() => (type === "memory" ? navigate(libraryPath(documentId)) : onOpen(documentId, ref))}
        >
          <strong className="clip">
            {type === "memory" ? "Memory" : [...new Set([title, ...path])].join(" › ")}
          </strong>
          <span className="muted excerpt">{plainText(snippet)}</span>
        </button>
      ))}
      {hasMore && (
        <button type="button" className="more" onClick={loadMore}>
          More results
        </button>
      )}
    </section>
  );
}
