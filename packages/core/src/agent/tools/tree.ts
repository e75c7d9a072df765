import * as z from "zod/v4";
import type { DocumentInfo, TitleMatch, TreeNode } from "../../api/documents.ts";
import { AgentDocsError } from "../../api/errors.ts";
import { readTool, writeTool } from "../definition.ts";
import { clip, fittingSlice, jsonTokens, pageTokens } from "../output/budget.ts";
import { cursorOf, placeOf } from "../output/cursor.ts";
import { outlinePage, type Visit, walk } from "../output/outline-page.ts";
import { count, docId, flag, from, optional, title } from "../schema.ts";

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
const matchesPerPage = 20;

function visitOf(visits: Visit<TreeNode>[], id: string): Visit<TreeNode> {
  const visit = visits.find(({ node }) => node.id === id);
  if (visit) return visit;
  throw new AgentDocsError("not_found", `The tree has no document "${clip(id, 100)}". Read the tree again.`);
}

export const getDocumentTree = readTool("tree", {
  description:
    "List the ids and titles of all documents, nested as in the sidebar. Memories are not in the tree.",
  input: z.object({ parentId: optional(docId).describe("Only below this document"), from }),
  async read({ parentId, from }, { workspace }): Promise<TreeFields> {
    let visits = [...walk(await workspace.documents.tree())];
    if (parentId !== undefined) visits = [...walk(visitOf(visits, parentId).node.children)];
    const start = from === undefined ? 0 : visits.indexOf(visitOf(visits, from));
    const { entries, next } = outlinePage<TreeNode, TreeEntry>(visits.slice(start), (node, parent) => ({
      id: node.id,
      title: clip(node.title, titleTokens),
      ...(parent && { parentId: parent.id }),
    }));
    return { tree: entries, total: visits.length, ...(next && { next: next.id }) };
  },
});

export const getDocumentInfo = readTool("tree", {
  description: "Get a document's title, parent, summary, tags, metadata and dates, without its body.",
  input: z.object({ docId, from }),
  async read({ docId, from }, { workspace }): Promise<InfoFields> {
    const { version, deletedAt, sessionId, summary, tags, metadata, ...doc } =
      await workspace.documents.info(docId);
    const room = pageTokens - jsonTokens(doc);
    const json = JSON.stringify({ summary, tags, metadata });
    const start = from === undefined ? 0 : placeOf(from).offset;
    const details = fittingSlice(json, start, room);
    if (details === json) return { doc: { ...doc, summary, tags, metadata } };
    const offset = start + details.length;
    return {
      doc,
      details,
      ...(offset < json.length && { next: cursorOf({ nodeId: 0, offset }, undefined) }),
    };
  },
});

export const findDocumentByTitle = readTool("tree", {
  description:
    "Find documents whose title holds the query, in any letter case. Gives each one's id and path.",
  input: z.object({
    query: z.string().trim(),
    exact: optional(flag).describe("Match the whole title"),
    page: optional(count),
  }),
  async read({ query, exact, page = 1 }, { workspace }): Promise<TitleFields> {
    const { items, total } = await workspace.documents.findByTitle(query, {
      exact,
      page,
      pageSize: matchesPerPage,
    });
    const results = items.map(({ id, title, path }) => {
      const steps = path.length > 8 ? [...path.slice(0, 2), "…", ...path.slice(-5)] : path;
      const share = Math.floor(220 / steps.length);
      return { id, title: clip(title, titleTokens), path: steps.map((step) => clip(step, share)) };
    });
    return { count: total, results, ...(page * matchesPerPage < total && { nextPage: page + 1 }) };
  },
});

export const createDocument = writeTool("tree", {
  description: "Create an empty document in the tree, at the root or under a parent.",
  input: z.object({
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
  description: "Change a document's title. A first heading that repeats the title changes with it.",
  input: z.object({ docId, newTitle: title }),
  plan: ({ docId, newTitle }) => ({ docId, request: { update: { title: newTitle } } }),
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
  description: "Set keys in a document's metadata. Other keys stay; null removes a key.",
  input: z.object({ docId, metadata: jsonObject }),
  plan: ({ docId, metadata }) => ({ docId, request: { update: { metadata: parseObject(metadata) } } }),
  async report({ docId }, _input, { workspace }): Promise<{ metadata?: Record<string, unknown> }> {
    const { metadata } = await workspace.documents.info(docId);
    return jsonTokens(metadata) <= pageTokens / 2 ? { metadata } : {};
  },
});

export const moveDocument = writeTool("tree", {
  description:
    "Move a document, with its children, to the end of another parent, or of the root if none is given.",
  input: z.object({ docId, newParentId: optional(docId) }),
  plan: ({ docId, newParentId }) => ({ docId, request: { move: { parentId: newParentId ?? null } } }),
});

export const reorderDocument = writeTool("tree", {
  description: "Put document activeId in the place of overId, under the same parent, as in drag and drop.",
  input: z.object({ activeId: docId, overId: docId }),
  async plan({ activeId, overId }, { workspace }) {
    const visits = [...walk(await workspace.documents.tree())];
    const [active, over] = [visitOf(visits, activeId), visitOf(visits, overId)];
    if (active === over) throw new AgentDocsError("invalid_input", "activeId and overId must differ.");
    const downwards = active.parent === over.parent && visits.indexOf(active) < visits.indexOf(over);
    return { docId: activeId, request: { move: downwards ? { after: overId } : { before: overId } } };
  },
});

export const deleteDocument = writeTool("tree", {
  description: "Delete a document and all the documents below it. The user can restore them.",
  input: z.object({ docId, confirm: z.boolean().describe("Must be true") }),
  plan({ docId, confirm }) {
    if (confirm) return { docId, request: { delete: true } };
    throw new AgentDocsError("invalid_input", "Nothing was deleted: `confirm` must be true.");
  },
});
