import type { Facets, Source } from "./source.ts";

/** What a hit must be. Times are inclusive. */
export interface Filter {
  since?: number;
  until?: number;
  sessionId?: string;
  exceptSession?: string;
  documentId?: string;
  tag?: string;
  /** The ids of the documents that may be found. It does not concern memories or messages. */
  subtree?: ReadonlySet<string>;
}

export function filterFor({ type }: Pick<Source, "type">, filter: Filter): Filter {
  return type === "document" || !filter.subtree ? filter : { ...filter, subtree: undefined };
}

/** The index narrows a search by hashes and minutes. This has the last word, on the rows themselves. */
export function passes(filter: Filter, { at, documentId, sessionId, tags }: Facets): boolean {
  return (
    at >= (filter.since ?? at) &&
    at <= (filter.until ?? at) &&
    sessionId === (filter.sessionId ?? sessionId) &&
    sessionId !== filter.exceptSession &&
    documentId === (filter.documentId ?? documentId) &&
    (filter.tag === undefined || tags.includes(filter.tag)) &&
    (filter.subtree?.has(documentId ?? "") ?? true)
  );
}
