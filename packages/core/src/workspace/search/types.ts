export interface SearchHit {
  documentId: string;
  title: string;
  /** The block that matched best; null when the document has none. */
  ref: string | null;
  snippet: string;
  score: number;
}
