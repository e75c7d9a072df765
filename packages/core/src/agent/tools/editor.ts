import { splitMarkdown } from "../../markdown/split.ts";
import { headingOf } from "../../markdown/text.ts";
import { readTool, type ToolContext } from "../definition.ts";
import type { EditorDocument } from "../options.ts";
import { pageTokens } from "../output/budget.ts";
import { parseCursor } from "../output/cursor.ts";
import { type Refusal, refuse } from "../results.ts";
import { until } from "../run/deadline.ts";
import { fields, from } from "../schema.ts";

interface OpenDocument {
  docId: string | null;
  title: string;
  next?: string;
}

export interface EditorText extends OpenDocument {
  content: string;
  /** Left out when it is too long to show. */
  metadata?: Record<string, unknown>;
}

export interface EditorOutline extends OpenDocument {
  headings: { level: number; text: string }[];
}

async function askEditor({ options, signal }: ToolContext): Promise<EditorDocument | Refusal> {
  const { editor, onError } = options;
  const open = await until(
    (stop) => editor?.getDocument({ signal: stop }),
    signal,
    editor?.timeoutMs ?? 5000,
  ).catch((error: unknown) => void onError?.(error));
  if (open === null) return refuse("not_found", "No document is open in the editor.");
  return open ?? refuse("unavailable", "The editor did not answer. Read the stored document instead.");
}

const parseOffset = (cursor: string | undefined): number =>
  cursor === undefined ? 0 : parseCursor(cursor).nodeId;

export const getDocumentText = readTool("editor", {
  description:
    'Read the document that the user has open in the editor ("this document"), unsaved text included. Gives its docId.',
  input: fields({ from }),
  async read({ from }, context): Promise<EditorText | Refusal> {
    const { meter } = context;
    const open = await askEditor(context);
    if ("success" in open) return open;
    const metadata: Record<string, unknown> = JSON.parse(JSON.stringify(open.metadata ?? {}));
    const head = {
      docId: open.docId,
      title: meter.clip(open.title, 100),
      ...(meter.countJson(metadata) <= pageTokens / 4 && { metadata }),
    };
    const content = meter.slice(open.content, parseOffset(from), pageTokens - meter.countJson(head));
    const end = parseOffset(from) + content.length;
    return { ...head, content, ...(end < open.content.length && { next: `${end}` }) };
  },
});

export const getDocumentStructure = readTool("editor", {
  description: "List the headings of the document that the user has open in the editor.",
  input: fields({ from }),
  async read({ from }, context): Promise<EditorOutline | Refusal> {
    const { meter } = context;
    const open = await askEditor(context);
    if ("success" in open) return open;
    const { blocks } = splitMarkdown(open.content, { maxDepth: Number.POSITIVE_INFINITY });
    const rest = blocks.flatMap((block) => headingOf(block) ?? []).slice(parseOffset(from));
    const headings = meter.take(
      rest.map(({ level, text }) => ({ level, text: meter.clip(text, 100) })),
      pageTokens,
    );
    return {
      docId: open.docId,
      title: meter.clip(open.title, 100),
      headings,
      ...(headings.length < rest.length && { next: `${parseOffset(from) + headings.length}` }),
    };
  },
});
