// The reading half of the `document` tool.
import type { DocumentInfo, ListInput } from "../../api/documents.ts";
import type { DocumentType, Page } from "../../api/values.ts";
import type { ToolContext } from "../definition.ts";
import { type Meter, pageTokens } from "../output/budget.ts";
import { continuesFromStart, formatCursor, parseCursor } from "../output/cursor.ts";
import { toVisible } from "../output/visible.ts";
import { withinPageSize } from "../page-size.ts";

/** A document without its body. It has no `version`: only a full read gives one. */
export interface DocumentCard {
  id: string;
  type: DocumentType;
  title: string;
  parentId: string | null;
  summary: string;
  tags: string[];
  updatedAt: string;
}

export interface DocumentRead extends DocumentCard {
  /** With `fullContent`: the Markdown, or one page of it. */
  content?: string;
  /** Given once the whole body has been shown. */
  version?: number;
  next?: string;
  message?: string;
}

export type DocumentList = Page<DocumentCard>;

const defaultPage = 20;
const largestPage = 50;

/** The card within `budget` tokens, the title served first and the tags last. */
function makeCard(info: DocumentInfo, budget: number, meter: Meter): DocumentCard {
  const { id, type, parentId, updatedAt } = info;
  const card: DocumentCard = { id, type, title: "", parentId, summary: "", tags: [], updatedAt };
  card.title = meter.clip(info.title, Math.floor((budget - meter.countJson(card)) * 0.6));
  card.tags = meter.take(info.tags, (budget - meter.countJson(card)) * 0.4);
  card.summary = meter.clip(info.summary, budget - meter.countJson(card));
  return type === "memory" ? toVisible(card) : card;
}

export async function readBody(
  id: string,
  from: string | undefined,
  context: ToolContext,
): Promise<DocumentRead> {
  const { workspace, meter, shown } = context;
  const stored = await workspace.documents.get(id);
  const card = makeCard(stored, 500, meter);
  const start = from === undefined ? 0 : parseCursor(from).offset;
  const content = meter.slice(stored.content, start, pageTokens - meter.countJson(card));
  const version = continuesFromStart(from, stored.version) ? stored.version : undefined;
  const offset = start + content.length;
  if (offset < stored.content.length) {
    const next = formatCursor({ nodeId: 0, offset }, version);
    return {
      ...card,
      content,
      next,
      message: "This is part of the content. Pass `next` as `from` to go on.",
    };
  }
  if (version === undefined)
    return { ...card, content, message: "The document changed between pages. Read it from the start." };
  shown.noteVersion(id, version);
  return { ...card, content, version };
}

export async function readSummary(
  id: string,
  { workspace, options, meter }: ToolContext,
): Promise<DocumentRead> {
  const info = await workspace.documents.info(id);
  // The excerpt will do when the host's `summarize` fails.
  const summary = await workspace.documents.summary(id).catch((error: unknown) => {
    options.onError?.(error);
    return info.summary;
  });
  return makeCard({ ...info, summary }, pageTokens, meter);
}

/** With `parentId`, that document's children in their order. Else the last changed first, and on each page titles with the keyword first. */
export async function listDocuments(
  { parentId, type, keyword, tag, page = 1, pageSize = defaultPage }: ListInput & { parentId?: string },
  { workspace, meter }: ToolContext,
): Promise<DocumentList> {
  const { documents } = workspace;
  const found = await withinPageSize(Math.min(pageSize, largestPage), async (size) => {
    if (parentId === undefined) return documents.list({ type, keyword, tag, page, pageSize: size });
    const children = await documents.tree({ parentId, depth: 1 });
    const items = await Promise.all(
      children.slice((page - 1) * size, page * size).map(({ id }) => documents.info(id)),
    );
    return { items, total: children.length, page, pageSize: size };
  });
  const budget = Math.floor(pageTokens / Math.max(found.items.length, 10));
  const inTitle = ({ title }: DocumentInfo): number =>
    Number(title.toLowerCase().includes(keyword?.toLowerCase() ?? ""));
  const items = found.items.toSorted((a, b) => inTitle(b) - inTitle(a));
  return { ...found, items: items.map((info) => makeCard(info, budget, meter)) };
}

export function formatList({ items, total, page, pageSize }: DocumentList): string {
  const lines = items.map(({ id, type, title, summary, parentId, tags }) => {
    const name = type === "memory" ? `memory ${JSON.stringify(summary)}` : JSON.stringify(title);
    return [id, name, ...(parentId ? [`in ${parentId}`] : []), ...tags.map((tag) => `#${tag}`)].join(" ");
  });
  return [...lines, `[${total} in all${page * pageSize < total ? `: page ${page + 1}` : ""}]`].join("\n");
}
