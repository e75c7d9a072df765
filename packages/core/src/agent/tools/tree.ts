import * as z from "zod/v4";
import type { DocumentInfo, TitleMatch, TreeNode } from "../../api/documents.ts";
import { AgentDocsError } from "../../api/errors.ts";
import { readTool, writeTool } from "../definition.ts";
import { pageTokens } from "../output/budget.ts";
import { formatCursor, parseCursor } from "../output/cursor.ts";
import { outlinePage, walk } from "../output/outline-page.ts";
import { keepingLinks, planMove } from "../plan/relocate.ts";
import { count, docId, fields, flag, from, optional, title } from "../schema.ts";

export interface TreeEntry {
  id: string;
  title: string;
  /** Set when the parent is on an earlier page. */
  parentId?: string;
  children?: TreeEntry[];
}

export interface TreeFields {
  tree: TreeEntry[];
  total: number;
  next?: string;
}

type Details = "summary" | "tags" | "metadata";

export interface InfoFields {
  /** It has no `version`: only a full read gives one. */
  doc: Omit<DocumentInfo, "version" | "deletedAt" | "sessionId" | Details> &
    Partial<Pick<DocumentInfo, Details>>;
  /** When the summary, tags and metadata are too long for `doc`: a page of their JSON. */
  details?: string;
  next?: string;
}

export interface TitleFields {
  count: number;
  results: TitleMatch[];
  nextPage?: number;
}

const titleTokens = 100;

export const getDocumentTree = readTool("tree", {
  description:
    "List the ids and titles of all documents, nested as in the sidebar. Memories are not in the tree.",
  input: fields({ parentId: optional(docId).describe("Only below this document"), from }),
  async read({ parentId, from }, { workspace, meter }): Promise<TreeFields> {
    const visits = [...walk(await workspace.documents.tree({ parentId }))];
    const start = from === undefined ? 0 : visits.findIndex(({ node }) => node.id === from);
    if (start < 0)
      throw new AgentDocsError(
        "not_found",
        "The document at `from` has gone. Leave `from` out to start again.",
      );
    const { entries, next } = outlinePage<TreeNode, TreeEntry>(
      visits.slice(start),
      meter,
      (node, parent) => ({
        id: node.id,
        title: meter.clip(node.title, titleTokens),
        ...(parent && { parentId: parent.id }),
      }),
    );
    return { tree: entries, total: visits.length, ...(next && { next: next.id }) };
  },
});

export const getDocumentInfo = readTool("tree", {
  description: "Get a document's title, parent, summary, tags, metadata and dates, without its body.",
  input: fields({ docId, from }),
  async read({ docId, from }, { workspace, meter }): Promise<InfoFields> {
    const { version, deletedAt, sessionId, summary, tags, metadata, ...doc } =
      await workspace.documents.info(docId);
    const room = pageTokens - meter.countJson(doc);
    const json = JSON.stringify({ summary, tags, metadata });
    const start = from === undefined ? 0 : parseCursor(from).offset;
    const details = meter.slice(json, start, room);
    if (details === json) return { doc: { ...doc, summary, tags, metadata } };
    const offset = start + details.length;
    return {
      doc,
      details,
      ...(offset < json.length && { next: formatCursor({ nodeId: 0, offset }, undefined) }),
    };
  },
});

export const findDocumentByTitle = readTool("tree", {
  description:
    "Find documents whose title holds the query, in any letter case. Gives each one's id and path.",
  input: fields({
    query: z.string().trim(),
    exact: optional(flag).describe("Match the whole title"),
    page: optional(count),
  }),
  async read({ query, exact, page = 1 }, { workspace, meter }): Promise<TitleFields> {
    const { items, total, pageSize } = await workspace.documents.findByTitle(query, { exact, page });
    const results = items.map(({ id, title, path }) => {
      const steps = path.length > 8 ? [...path.slice(0, 2), "…", ...path.slice(-5)] : path;
      const share = Math.floor(220 / steps.length);
      return {
        id,
        title: meter.clip(title, titleTokens),
        path: steps.map((step) => meter.clip(step, share)),
      };
    });
    return { count: total, results, ...(page * pageSize < total && { nextPage: page + 1 }) };
  },
});

export const createDocument = writeTool("tree", {
  effects: ["create"],
  description: "Create an empty document in the tree, at the root or under a parent.",
  input: fields({
    title,
    parentId: optional(docId),
    description: optional(z.string()).describe("Its summary"),
  }),
  plan: ({ title, parentId, description }, { options: { sessionId } }) => ({
    docId: null,
    request: { create: { title, parentId, summary: description, sessionId } },
  }),
});

export const renameDocument = writeTool("tree", {
  effects: ["rename", "edit", "remember"],
  description: "Change a document's title. A first heading that repeats the title changes with it.",
  input: fields({ docId, newTitle: title }),
  plan: ({ docId, newTitle: title }, context) =>
    keepingLinks(docId, { update: { title } }, { title }, context),
});

/** Not every provider takes an object with free keys, so the schema asks for JSON text. An object works, too. */
const jsonObject = z
  .preprocess((value) => (typeof value === "string" ? value : JSON.stringify(value)), z.string())
  .describe('A JSON object, such as {"status":"done"}') as z.ZodType<string | Record<string, unknown>>;

function parseObject(json: string | Record<string, unknown>): Record<string, unknown> {
  try {
    return typeof json === "string" ? JSON.parse(json) : json;
  } catch {
    throw new AgentDocsError("invalid_input", '`metadata` must be a JSON object, such as {"status":"done"}.');
  }
}

export const updateDocumentMetadata = writeTool("tree", {
  effects: ["update", "remember"],
  description: "Set keys in a document's metadata. Other keys stay; null removes a key.",
  input: fields({ docId, metadata: jsonObject }),
  plan: ({ docId, metadata }) => ({ docId, request: { update: { metadata: parseObject(metadata) } } }),
  async report({ docId }, _input, { workspace, meter }): Promise<{ metadata?: Record<string, unknown> }> {
    const { metadata } = await workspace.documents.info(docId);
    return meter.countJson(metadata) <= pageTokens / 2 ? { metadata } : {};
  },
});

export const moveDocument = writeTool("tree", {
  effects: ["move", "edit"],
  description:
    "Move a document, with its children, to the end of another parent, or of the root if none is given.",
  input: fields({ docId, newParentId: optional(docId) }),
  plan: ({ docId, newParentId }, context) => planMove(docId, { parentId: newParentId ?? null }, context),
});

export const reorderDocument = writeTool("tree", {
  effects: ["move", "edit"],
  description: "Put document activeId in the place of overId, under the same parent, as in drag and drop.",
  input: fields({ activeId: docId, overId: docId }),
  async plan({ activeId, overId }, context) {
    if (activeId === overId) throw new AgentDocsError("invalid_input", "activeId and overId must differ.");
    const { documents } = context.workspace;
    const [active, { parentId }] = await Promise.all([documents.info(activeId), documents.info(overId)]);
    const siblings =
      active.parentId === parentId ? await documents.tree({ parentId: parentId ?? undefined, depth: 1 }) : [];
    const downwards = siblings.find(({ id }) => id === activeId || id === overId)?.id === activeId;
    return planMove(activeId, downwards ? { after: overId } : { before: overId }, context);
  },
});

export const deleteDocument = writeTool("tree", {
  effects: ["delete"],
  description: "Delete a document and all the documents below it. The user can restore them.",
  input: fields({ docId, confirm: z.boolean().describe("Must be true") }),
  plan({ docId, confirm }) {
    if (confirm) return { docId, request: { delete: true } };
    throw new AgentDocsError("invalid_input", "Nothing was deleted: `confirm` must be true.");
  },
});
