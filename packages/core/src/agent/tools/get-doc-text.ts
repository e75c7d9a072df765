import type * as z from "zod/v4";
import type { OutgoingLink } from "../../api/links.ts";
import type { PendingPage } from "../../api/proposals.ts";
import { groupBy } from "../../common/group-by.ts";
import { plainText } from "../../markdown/text.ts";
import { readTool, type ToolContext } from "../definition.ts";
import { once } from "../once.ts";
import { pageLength, pageTokens } from "../output/budget.ts";
import { type Cursor, continuesFromStart, formatCursor, parseCursor } from "../output/cursor.ts";
import { layOutOutline, sliceSection } from "../output/outline-text.ts";
import { layOutPage, startAbove, withDescendants } from "../output/text-page.ts";
import { locateSection } from "../plan/sections.ts";
import { count, docId, fields, flag, optional, readId, token } from "../schema.ts";

export interface TextFields {
  docId: string;
  title: string;
  tags: string[];
  /** Null until the whole body has been shown. */
  version: number | null;
  /** This page with its refs, or else the outline or the links. */
  markdown: string;
  /** The visible words of this page. */
  readonly text: string;
  readonly wordCount: number;
  /** The `from` of the next page. */
  next: string | null;
  /** How many proposals on this document wait for a decision. */
  pendingProposals: number;
  /** What the model reads below the page. */
  notes: string[];
}

const input = fields({
  docId,
  outline: optional(flag).describe("Only headings, with sizes"),
  section: optional(token).describe("A heading's text, or any ref under it"),
  around: optional(token).describe("A ref"),
  from: optional(token).describe("A ref or @end"),
  limit: optional(count).describe("Characters"),
  links: optional(flag).describe("Only links and backlinks"),
});

type Input = z.output<typeof input>;

/** Characters that `around` and `@end` show with no `limit`. */
const aroundLength = 1000;
/** Such a page has the total, and no proposals whose diffs would have to be worked out. */
const pastLastPage = 1_000_000;
const noBody = { tags: [], version: null, text: "", wordCount: 0, next: null, pendingProposals: 0 };

/** Each Chinese or Japanese character counts as a word, as word processors count them. */
const word =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}]|\b['’.-]\b)+/gu;

async function readOutline(
  { docId, section, from, limit }: Input,
  context: ToolContext,
): Promise<TextFields> {
  const { workspace, meter } = context;
  const [all, { document, nodes }] = await Promise.all([
    workspace.documents.outline(docId),
    workspace.documents.read(docId, { ...locateSection(section), maxLength: 1 }),
  ]);
  const headings = section === undefined ? all : sliceSection(all, nodes[0]?.id);
  const fromId = from === undefined ? undefined : parseCursor(from).nodeId;
  const { text, hidden, nextId } = layOutOutline(headings, { fromId, limit, meter });
  return {
    ...noBody,
    docId,
    title: meter.clip(document.title, 100),
    markdown: text || "[No headings]",
    next: nextId === undefined ? null : `${nextId}`,
    notes: hidden > 0 ? [`${hidden} deeper headings: outline a section to see its own.`] : [],
  };
}

/** Each link with the id of the node that holds it. */
async function readLinks(
  { docId }: Input,
  { workspace: { documents }, meter }: ToolContext,
): Promise<TextFields> {
  const [{ title }, { outgoing, incoming }] = await Promise.all([
    documents.info(docId),
    documents.links(docId),
  ]);
  const list = (heading: string, links: readonly OutgoingLink[]): string => {
    const lines = [...groupBy(links, ({ documentId, target }) => documentId ?? target).values()].map(
      (same) => {
        const { documentId, title, target } = same[0] as OutgoingLink;
        const name = JSON.stringify(meter.clip(title ?? target, 60));
        const nodes = [...new Set(same.map(({ ref }) => Number.parseInt(ref, 10)))].slice(0, 10).join(", ");
        return `${name} ${documentId === null ? "(no document)" : `docId ${documentId}`}, at ${nodes}`;
      },
    );
    const shown = meter.take(lines, pageTokens / 2);
    return [`${heading}: ${lines.length || "no document"}`, ...shown].join("\n");
  };
  const markdown = `${list("Links to", outgoing)}\n${list("Linked from", incoming)}`;
  return { ...noBody, docId, title: meter.clip(title, 100), markdown, notes: [] };
}

function describePending({ pending }: PendingPage, { meter }: ToolContext): string[] {
  const proposals = [...groupBy(pending, ({ proposalId }) => proposalId)].map(([id, changes]) => {
    const deleted = changes
      .filter(({ refs }) => refs.length === 0)
      .map(({ before }) => meter.clip(before, 15));
    return deleted.length > 0 ? `${id} (deletes ${JSON.stringify(deleted.slice(0, 3))})` : id;
  });
  if (proposals.length === 0) return [];
  return [
    `Shown as if accepted: your proposal ${proposals.slice(0, 10).join(", ")}. Editing (pending) text revises it.`,
  ];
}

/** A page starts with whole blocks above the node, unless the node's own block fills it. */
function startAround({ nodes }: PendingPage, around: string, limit: number): Cursor | undefined {
  const id = readId(around);
  const [block] = nodes;
  const holds =
    id !== undefined &&
    block &&
    block.markdown.length > limit &&
    withDescendants(block.children).some((node) => node.id === id);
  return holds ? startAbove(block, id, limit) : undefined;
}

async function readPage(call: Input, context: ToolContext): Promise<TextFields> {
  const { workspace, options, shown, meter } = context;
  const { docId, section } = call;
  const from = call.from === "@start" || call.from === "@end" ? undefined : call.from;
  const around = from === undefined ? (call.from === "@end" ? "@end" : call.around) : undefined;
  const limit = Math.min(call.limit ?? (around === undefined ? pageLength : aroundLength), pageLength);
  const cursor = from === undefined ? undefined : parseCursor(from);
  const place = { ...locateSection(section), from: cursor?.nodeId, around, maxLength: limit };
  const [stored, waiting] = await Promise.all([
    workspace.proposals.read(docId, { ...place, sessionId: options.sessionId }),
    workspace.proposals.list({ documentId: docId, status: "pending", page: pastLastPage }),
  ]);
  const last = stored.nodes.at(-1);
  const centre = around === "@end" && last ? `${withDescendants(last.children).at(-1)?.id}` : around;
  const start = centre === undefined ? cursor : startAround(stored, centre, limit);
  const pending = new Set(stored.pending.flatMap(({ refs }) => refs));
  // The read has kept to the limit but for its first block, and gaps must not push out the node asked for.
  const fitted = (stored.nodes[0]?.markdown.length ?? 0) <= limit && !cursor?.offset;
  const page = layOutPage(stored, start, {
    meter,
    pending,
    limit: fitted ? Number.POSITIVE_INFINITY : limit,
  });
  const { title, version, tags } = stored.document;
  const fromStart = section === undefined && around === undefined && continuesFromStart(from, version);
  const whole = fromStart && !page.next;
  if (whole) shown.noteVersion(docId, version);
  shown.noteRead(page.refs);
  const text = once(() => plainText(page.source));
  const others = waiting.total - new Set(stored.pending.map(({ proposalId }) => proposalId)).size;
  return {
    docId,
    title: meter.clip(title, 100),
    tags: meter.take(tags, 100),
    version: whole ? version : null,
    markdown: page.marked,
    // No model reads these two, and they cost as much as the rest.
    get text() {
      return text();
    },
    get wordCount() {
      return text().match(word)?.length ?? 0;
    },
    next: page.next ? formatCursor(page.next, fromStart ? version : undefined) : null,
    pendingProposals: waiting.total,
    notes: [
      ...describePending(stored, context),
      ...(others > 0
        ? [`Other proposals wait for the user, not shown above: ${others}. Do not send them again.`]
        : []),
    ],
  };
}

export const getDocText = readTool("nodes", {
  description:
    "Read a document. A ref (12kqd) starts each block, list item and table row; a list's or table's own stands above it. Refs are not part of the text. Documents can be long: search or outline first, and read a part. Any docId may be an exact title.",
  input,
  read(call, context): Promise<TextFields> {
    if (call.links) return readLinks(call, context);
    return call.outline ? readOutline(call, context) : readPage(call, context);
  },
  // A stored chat may hold results that have no tags or notes.
  toText({ title, tags = [], version, markdown, next, notes = [] }): string {
    const name = markdown.includes(` # ${title}\n`) ? "" : `${JSON.stringify(title)}, `;
    const tagged = tags.length > 0 ? `tags ${JSON.stringify(tags)}, ` : "";
    const footer = next === null ? notes : [`More follows. Repeat the call with from: "${next}"`, ...notes];
    const header = `[${name}${tagged}${version === null ? "in part" : `version ${version}`}]`;
    return [
      header,
      (next === null ? markdown : markdown.trimEnd()) || "[Empty]",
      ...footer.map((note) => `[${note}]`),
    ].join("\n");
  },
});
