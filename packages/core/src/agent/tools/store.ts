import * as z from "zod/v4";
import type { MemoryReview, Remembered } from "../../api/memory.ts";
import type { SearchType } from "../../api/search.ts";
import { readTool, writeTool } from "../definition.ts";
import { clip, fittingItems, jsonTokens, pageTokens } from "../output/budget.ts";
import { count, documentType, flag, optional, title } from "../schema.ts";
import { cleanText } from "./body-writes.ts";

export interface RememberFields {
  id: string;
  outcome: Remembered["outcome"];
  /** The text that the key held before. */
  superseded?: string;
  similar?: MemoryReview["similar"];
  warning?: string;
}

export interface Passage {
  docId: string;
  type: SearchType;
  title: string;
  /** The full ref when `text` holds the whole node, else its bare id. */
  ref: string | null;
  text: string;
}

const mostHits = 30;

export const remember = writeTool("store", {
  description:
    "Save a lasting fact or preference about the user, for future conversations. One fact a call. To correct a fact, write its key again.",
  input: z.object({
    content: z.string().describe("The fact, so that it reads on its own"),
    title: optional(title),
    key: optional(z.string().trim()).describe(
      'Short topic name, such as "editor"; replaces the memory with this key',
    ),
    category: optional(z.string()),
    pinned: optional(flag).describe("Always keep in context"),
  }),
  async plan(input, context) {
    const content = await cleanText(input.content, null, context);
    return {
      docId: null,
      request: { remember: { ...input, content, sessionId: context.options.sessionId } },
    };
  },
  async report({ docId, changes, remembered }, _input, { workspace }): Promise<RememberFields> {
    const { before = "", after } = changes[0] ?? {};
    const outcome =
      remembered?.outcome ?? (before === after ? "unchanged" : before ? "superseded" : "created");
    const superseded = outcome === "superseded" && (remembered?.superseded ?? before);
    const fields: RememberFields = { id: docId, outcome };
    if (superseded) fields.superseded = clip(superseded, 500);
    const { similar, overBudget } = await workspace.memory.review(docId);
    if (similar.length > 0) {
      const clipped = similar.map((memory) => ({ ...memory, content: clip(memory.content, 200) }));
      fields.similar = fittingItems(clipped, 2000);
    }
    if (overBudget) {
      fields.warning =
        "Memory is past its budget, so some memories are left out of context and found only by search. Merge or delete those that are outdated.";
    }
    return fields;
  },
});

export const searchDocuments = readTool("store", {
  description:
    "Search the text of documents and memories. Gives the best passages. One with a full ref (12kqd) is a whole block, ready to edit; a bare id (12) marks an excerpt, so read from there first.",
  input: z.object({
    query: z.string().describe("Keywords"),
    type: optional(documentType),
    limit: optional(count).describe("Up to 30"),
  }),
  async read({ query, type, limit }, { workspace, shown }): Promise<{ count: number; results: Passage[] }> {
    const hits = await workspace.search(query, { type, limit: limit && Math.min(limit, mostHits) });
    const share = Math.floor(pageTokens / Math.max(hits.length, 10));
    const results = await Promise.all(
      hits.map(async ({ documentId: docId, type, title, ref, snippet, whole }): Promise<Passage> => {
        const passage = { docId, type, title: clip(title, 60), ref, text: "" };
        const room = share - jsonTokens(passage);
        const [node] =
          ref === null || whole
            ? [{ ref, markdown: snippet }]
            : await workspace.documents.findNodes(docId, [ref]).catch(() => []);
        const text = node && !snippet.includes(node.markdown) ? node.markdown : snippet;
        if (node && clip(text, room) === text) return { ...passage, ref: node.ref, text };
        return { ...passage, ref: ref && `${Number.parseInt(ref, 10)}`, text: clip(snippet, room) };
      }),
    );
    shown.noteRefs(results.flatMap(({ ref }) => ref ?? []));
    return { count: results.length, results };
  },
});
