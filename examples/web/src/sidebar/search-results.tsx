import { plainText } from "@agent-docs/core/markdown";
import { useSearch } from "@agent-docs/react";
import type { ReactElement } from "react";
import { useLocation } from "wouter";
import { libraryPath } from "../paths.ts";
import { Problem } from "../ui/action.tsx";
import { Empty } from "../ui/empty.tsx";

export function SearchResults({ query, onOpen }: { query: string; onOpen(id: string): void }): ReactElement {
  const { data: hits, loading, error } = useSearch(query);
  const [, navigate] = useLocation();
  return (
    <section className="scroll hits" aria-label="Search results" aria-busy={loading}>
      <Problem error={error} />
      {hits?.length === 0 && <Empty title="Nothing found" />}
      {hits?.map(({ documentId, type, ref, title, snippet }) => (
        <button
          key={`${documentId} ${ref}`}
          type="button"
          className="entry"
          onClick={() => (type === "memory" ? navigate(libraryPath(documentId)) : onOpen(documentId))}
        >
          <strong className="clip">{type === "memory" ? "Memory" : title}</strong>
          <span className="muted excerpt">{plainText(snippet)}</span>
        </button>
      ))}
    </section>
  );
}
