import * as z from "zod/v4";
import type { DocumentInfo } from "../../api/documents.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { DocumentType } from "../../api/values.ts";
import type { Defined, ReadResult, ToolContext, Write, WriteResult } from "../definition.ts";
import { clip, fittingItems, fittingSlice, jsonTokens, pageTokens } from "../output/budget.ts";
import { continuesFromStart, cursorOf, placeOf } from "../output/cursor.ts";
import { count, documentType, flag, from, listOf, optional, required, title } from "../schema.ts";
import { cleanText, contentWrite } from "./body-writes.ts";

/** A document without its body. It has no `version`: only a full read gives one. */
export interface DocumentCard {
  id: string;
  type: DocumentType;
  title: string;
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

export interface DocumentList {
  items: DocumentCard[];
  total: number;
  page: number;
  pageSize: number;
}

const largestPage = 50;

const readFields = {
  id: optional(z.string()),
  type: optional(documentType),
  fullContent: optional(flag),
  from,
  keyword: optional(z.string()).describe("In title or content"),
  page: optional(count),
  pageSize: optional(count),
};

const input = z.object({
  action: z.enum(["create", "read", "update", "delete", "list"]),
  ...readFields,
  title: optional(title),
  content: optional(z.string()).describe("The whole body, in Markdown"),
  tags: optional(listOf(z.string())),
  version: optional(count).describe("From a full read"),
});

type Input = z.output<typeof input>;

/** The card within `budget` tokens, the title served first and the tags last. */
function cardOf(info: DocumentInfo, budget: number): DocumentCard {
  const { id, type, updatedAt } = info;
  const card: DocumentCard = { id, type, title: "", summary: "", tags: [], updatedAt };
  card.title = clip(info.title, Math.floor((budget - jsonTokens(card)) * 0.6));
  card.tags = fittingItems(info.tags, (budget - jsonTokens(card)) * 0.4);
  card.summary = clip(info.summary, budget - jsonTokens(card));
  return card;
}

async function readBody(id: string, cursor: string | undefined, context: ToolContext): Promise<DocumentRead> {
  const stored = await context.workspace.documents.get(id);
  const card = cardOf(stored, 500);
  const start = cursor === undefined ? 0 : placeOf(cursor).offset;
  const content = fittingSlice(stored.content, start, pageTokens - jsonTokens(card));
  const version = continuesFromStart(cursor, stored.version) ? stored.version : undefined;
  const offset = start + content.length;
  if (offset < stored.content.length) {
    const next = cursorOf({ nodeId: 0, offset }, version);
    return {
      ...card,
      content,
      next,
      message: "This is part of the content. Pass `next` as `from` to go on.",
    };
  }
  if (version === undefined) {
    return { ...card, content, message: "The document changed between pages. Read it from the start." };
  }
  context.shown.noteRead(id, version);
  return { ...card, content, version };
}

async function read(call: Input, context: ToolContext): Promise<DocumentRead | DocumentList> {
  const { documents } = context.workspace;
  if (call.action === "list") {
    const { type, keyword, page } = call;
    const pageSize = call.pageSize === undefined ? undefined : Math.min(call.pageSize, largestPage);
    const found = await documents.list({ type, keyword, page, pageSize });
    const share = Math.floor(pageTokens / Math.max(found.items.length, 10));
    return { ...found, items: found.items.map((info) => cardOf(info, share)) };
  }
  const id = required(call.id, "id", "read");
  if (call.fullContent || call.from !== undefined) return readBody(id, call.from, context);
  const info = await documents.info(id);
  // The excerpt will do when the host's `summarize` fails.
  const summary = await documents.summary(id).catch((error: unknown) => {
    context.options.onError?.(error);
    return info.summary;
  });
  return cardOf({ ...info, summary }, pageTokens);
}

async function plan(call: Input, context: ToolContext): Promise<Write | undefined> {
  const { action, title, content, tags, type } = call;
  if (action === "read" || action === "list") return undefined;
  if (action === "create") {
    const create = {
      title: required(title, "title", action),
      content: await cleanText(content ?? "", null, context),
      type,
      tags,
      sessionId: context.options.sessionId,
    };
    return { docId: null, request: { create } };
  }
  const docId = required(call.id, "id", action);
  if (action === "delete") return { docId, request: { delete: true } };
  if (content !== undefined) return contentWrite(docId, { title, content, tags }, call.version, context);
  if (title !== undefined || tags !== undefined) return { docId, request: { update: { title, tags } } };
  throw new AgentDocsError(
    "invalid_input",
    '"update" needs `title`, `content` or `tags`. Add one and call again.',
  );
}

export const document: Defined<
  "store",
  Input,
  ReadResult<DocumentRead | DocumentList> | WriteResult<{ id: string }>,
  true
> = {
  group: "store",
  reads: true,
  description:
    "Manage documents and memories. create: title, content, type?, tags?. read: id; gives a summary unless fullContent. update: id, with title, tags or content; content replaces the whole body, so read a document in full first, and prefer an edit for less. delete: id, with its child documents. list: type?, keyword?, page?, pageSize? (up to 50).",
  input,
  readOnlyForm: {
    description:
      "Read documents and memories. read: id; gives a summary unless fullContent. list: type?, keyword?, page?, pageSize? (up to 50).",
    input: z.object({ action: z.enum(["read", "list"]), ...readFields }),
  },
  plan,
  read,
  report: ({ docId }) => ({ id: docId }),
  draft: ({ action, id, content }) =>
    action === "update" && id && content ? { docId: id, edits: [], content } : undefined,
};
