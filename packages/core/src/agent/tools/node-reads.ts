import * as z from "zod/v4";
import type { DocumentNode } from "../../api/edits.ts";
import { characterBoundary } from "../../character-boundary.ts";
import { parseRef } from "../../edit/index.ts";
import { headingOf, plainText } from "../../markdown/text.ts";
import { readTool } from "../definition.ts";
import { clip, jsonTokens, pageLength, pageTokens } from "../output/budget.ts";
import { continuesFromStart, cursorOf, placeOf } from "../output/cursor.ts";
import { outlinePage, walk } from "../output/outline-page.ts";
import { textPage } from "../output/text-page.ts";
import { count, docId, from, listOf, optional, token } from "../schema.ts";

export interface CheckedNode {
  requested: string;
  found: boolean;
  /** Today's ref; a bare id when `markdown` is only the start of the node. */
  ref?: string;
  type?: string;
  markdown?: string;
  /** The node has changed since the requested ref was given. */
  outdated?: true;
}

export interface CheckFields {
  nodes: CheckedNode[];
  foundCount: number;
  requestedCount: number;
  message?: string;
}

export interface StructureEntry {
  /** The full ref when `text` is the node's whole source, else its bare id. */
  ref: string;
  type: string;
  text: string;
  level?: number;
  /** Set when the parent is on an earlier page. */
  parent?: string;
  children?: StructureEntry[];
}

export interface StructureFields {
  title: string;
  structure: StructureEntry[];
  /** The nodes on this page. */
  nodeCount: number;
  next?: string;
}

export interface TextFields {
  docId: string;
  title: string;
  /** Null until the whole body has been shown. */
  version: number | null;
  /** This page, with its refs. */
  markdown: string;
  /** The visible words of this page. */
  text: string;
  wordCount: number;
  /** The `from` of the next page. */
  next: string | null;
  /** How many proposals on this document wait for a decision. */
  pendingProposals: number;
}

/** Such a page has the total, and no proposals whose diffs would have to be worked out. */
const pastLastPage = 1_000_000;
const previewLength = 80;
const checkedNodeTokens = pageTokens - 200;

/** Each Chinese or Japanese character counts as a word, as word processors count them. */
const word =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}]|\b['’.-]\b)+/gu;

function isRef(text: string): boolean {
  try {
    parseRef(text);
    return true;
  } catch {
    return false;
  }
}

function checkedNode(requested: string, node: DocumentNode | null): CheckedNode {
  if (!node) return { requested: clip(requested, 20), found: false };
  const markdown = clip(node.markdown, checkedNodeTokens);
  const whole = markdown === node.markdown;
  const outdated = /\d[a-z]{3}$/.test(requested) && !requested.endsWith(node.ref);
  return {
    requested: clip(requested, 20),
    found: true,
    ref: whole ? node.ref : `${node.id}`,
    type: node.type,
    markdown: whole ? markdown : clip(markdown, 200),
    ...(outdated && { outdated }),
  };
}

export const checkNodes = readTool("nodes", {
  description: "Look up nodes by ref or bare id. Gives each one's current ref and Markdown, or found: false.",
  input: z.object({ docId, nodeRefs: listOf(token) }),
  async read({ docId, nodeRefs }, { workspace, shown }): Promise<CheckFields> {
    const distinct = [...new Set(nodeRefs)].filter(isRef);
    const answers = await workspace.documents.findNodes(docId, distinct);
    const byRef = new Map(distinct.map((ref, index) => [ref, answers[index]]));
    const found = nodeRefs.map((ref) => byRef.get(ref) ?? null);
    const nodes: CheckedNode[] = [];
    let left = pageTokens;
    for (const [index, requested] of nodeRefs.entries()) {
      const node = checkedNode(requested, found[index] ?? null);
      left -= jsonTokens(node);
      if (left < 0) break;
      nodes.push(node);
    }
    shown.noteRefs(nodes.flatMap(({ ref }) => ref ?? []));
    const rest = nodeRefs.length - nodes.length;
    return {
      nodes,
      foundCount: found.filter((node) => node !== null).length,
      requestedCount: nodeRefs.length,
      ...(rest > 0 && { message: `The last ${rest} refs did not fit. Ask for them in another call.` }),
    };
  },
});

function structureEntry(node: DocumentNode, parent: DocumentNode | undefined): StructureEntry {
  const { markdown, type } = node;
  const whole = markdown.length <= previewLength && (!node.children || !markdown.includes("\n"));
  const start = markdown.slice(0, characterBoundary(markdown, previewLength));
  const level = headingOf({ type, source: markdown })?.level;
  return {
    ref: whole ? node.ref : `${node.id}`,
    type,
    text: whole ? markdown : `${start.split(/[\r\n]/, 1)[0]}…`,
    ...(level !== undefined && { level }),
    ...(parent && { parent: `${parent.id}` }),
  };
}

export const getDocStructure = readTool("nodes", {
  description:
    "Outline a document: each block, list item and row with the start of its text. A bare id (12) serves to insert or to read from; overwriting needs the full ref (12kqd), from getDocText or checkNodes.",
  input: z.object({ docId, maxDepth: optional(count).describe("Levels of nesting; 3 by default"), from }),
  async read({ docId, maxDepth = 3, from }, { workspace, shown }): Promise<StructureFields> {
    const first = from === undefined ? undefined : placeOf(from).nodeId;
    const page = await workspace.documents.read(docId, { from: first, maxLength: pageLength * 4 });
    const visits = [...walk(page.nodes, maxDepth)];
    const start = visits.findIndex(({ node }) => node.id === first);
    const { entries, count, next } = outlinePage(visits.slice(Math.max(start, 0)), structureEntry);
    const nextId = next?.id ?? page.next;
    shown.noteRefs(Array.from(walk(entries), ({ node }) => node.ref));
    return {
      title: clip(page.document.title, 100),
      structure: entries,
      nodeCount: count,
      ...(nextId !== null && { next: `${nextId}` }),
    };
  },
});

export const getDocText = readTool("nodes", {
  description:
    "Read a document as Markdown. A ref such as #12kqd stands on the line before each block, and one such as 13abc starts the line of each list item and table row. Use refs to edit; they are not part of the text.",
  input: z.object({
    docId,
    section: optional(token).describe("A heading's ref: read only its section"),
    from: optional(token).describe("Where to start: a ref, or as the page before says"),
  }),
  async read({ docId, section, from }, { workspace, shown }): Promise<TextFields> {
    const cursor = from === "@start" ? undefined : from;
    const place = cursor === undefined ? undefined : placeOf(cursor);
    const [stored, pending] = await Promise.all([
      workspace.documents.read(docId, { section, from: place?.nodeId, maxLength: pageLength }),
      workspace.proposals.list({ documentId: docId, status: "pending", page: pastLastPage }),
    ]);
    const page = textPage(stored, place, pageTokens);
    const { title, version } = stored.document;
    const fromStart = section === undefined && continuesFromStart(cursor, version);
    const whole = fromStart && !page.next;
    if (whole) shown.noteRead(docId, version);
    shown.noteRefs(page.refs);
    const text = plainText(page.source);
    return {
      docId,
      title: clip(title, 100),
      version: whole ? version : null,
      markdown: page.marked,
      text,
      wordCount: text.match(word)?.length ?? 0,
      next: page.next ? cursorOf(page.next, fromStart ? version : undefined) : null,
      pendingProposals: pending.total,
    };
  },
  toText({ title, version, markdown, next, pendingProposals }): string {
    const name = markdown.includes(`\n# ${title}\n`) ? "" : `${JSON.stringify(title)}, `;
    const parts = [`[${name}${version === null ? "in part" : `version ${version}`}]`];
    parts.push(markdown || "[Empty]");
    if (next !== null) parts.push(`[More follows. Repeat the call with from: "${next}"]`);
    if (pendingProposals > 0) {
      parts.push(
        `[Proposals that await the user, not shown above: ${pendingProposals}. Do not send them again.]`,
      );
    }
    return parts.join("\n");
  },
});
