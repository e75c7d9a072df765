import type { DocumentNode } from "../../api/edits.ts";
import { characterBoundary } from "../../common/character-boundary.ts";
import { headingOf } from "../../markdown/text.ts";
import { readTool } from "../definition.ts";
import { type Meter, pageLength, pageTokens } from "../output/budget.ts";
import { parseCursor } from "../output/cursor.ts";
import { outlinePage, walk } from "../output/outline-page.ts";
import { count, docId, fields, from, isRef, looseList, optional, token } from "../schema.ts";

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

const previewLength = 80;
const checkedNodeTokens = pageTokens - 200;

function checkedNode(requested: string, node: DocumentNode | null, meter: Meter): CheckedNode {
  if (!node) return { requested: meter.clip(requested, 20), found: false };
  const markdown = meter.clip(node.markdown, checkedNodeTokens);
  const whole = markdown === node.markdown;
  const outdated = /\d[a-z]{3}$/.test(requested) && !requested.endsWith(node.ref);
  return {
    requested: meter.clip(requested, 20),
    found: true,
    ref: whole ? node.ref : `${node.id}`,
    type: node.type,
    markdown: whole ? markdown : meter.clip(markdown, 200),
    ...(outdated && { outdated }),
  };
}

export const checkNodes = readTool("nodes", {
  description: "Look up nodes by ref or bare id. Gives each one's current ref and Markdown, or found: false.",
  input: fields({ docId, nodeRefs: looseList(token) }),
  async read({ docId, nodeRefs }, { workspace, shown, meter }): Promise<CheckFields> {
    const distinct = [...new Set(nodeRefs)].filter(isRef);
    const answers = await workspace.documents.findNodes(docId, distinct);
    const byRef = new Map(distinct.map((ref, index) => [ref, answers[index]]));
    const found = nodeRefs.map((ref) => byRef.get(ref) ?? null);
    const nodes: CheckedNode[] = [];
    let left = pageTokens;
    for (const [index, requested] of nodeRefs.entries()) {
      const node = checkedNode(requested, found[index] ?? null, meter);
      left -= meter.countJson(node);
      if (left < 0) break;
      nodes.push(node);
    }
    shown.note(nodes.flatMap(({ ref }) => ref ?? []));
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
  input: fields({ docId, maxDepth: optional(count).describe("Levels of nesting; 3 by default"), from }),
  async read({ docId, maxDepth = 3, from }, { workspace, shown, meter }): Promise<StructureFields> {
    const first = from === undefined ? undefined : parseCursor(from).nodeId;
    const page = await workspace.documents.read(docId, { from: first, maxLength: pageLength * 4 });
    const visits = [...walk(page.nodes, maxDepth)];
    const start = visits.findIndex(({ node }) => node.id === first);
    const { entries, count, next } = outlinePage(visits.slice(Math.max(start, 0)), meter, structureEntry);
    const nextId = next?.id ?? page.next;
    shown.note(Array.from(walk(entries), ({ node }) => node.ref));
    return {
      title: meter.clip(page.document.title, 100),
      structure: entries,
      nodeCount: count,
      ...(nextId !== null && { next: `${nextId}` }),
    };
  },
});
