export const documentPath = (id: string): string => `/documents/${encodeURIComponent(id)}`;
export const libraryPath = (id?: string): string => (id ? `/library/${encodeURIComponent(id)}` : "/library");

/** Opens a document, and scrolls to the node that `ref` names. */
export type Open = (id: string, ref?: string | null) => void;
