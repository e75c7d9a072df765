import * as z from "zod/v4";
import { AgentDocsError } from "../../api/errors.ts";
import type {
  Defined,
  Offer,
  PlannedWrite,
  ReadToolResult,
  Stored,
  ToolContext,
  ToolForm,
  WriteToolResult,
} from "../definition.ts";
import type { WriteAction } from "../options.ts";
import { cleanText } from "../plan/body-writes.ts";
import { keepingLinks, planMove } from "../plan/relocate.ts";
import { planMerge } from "../plan/transfer.ts";
import { planContent } from "../plan/whole-body.ts";
import {
  count,
  docId,
  documentType,
  fields,
  flag,
  from,
  looseList,
  optional,
  refuseUnused,
  required,
  reviewFields,
  title,
} from "../schema.ts";
import {
  type DocumentList,
  type DocumentRead,
  formatList,
  listDocuments,
  readBody,
  readSummary,
} from "./document-reads.ts";

const shape = {
  docId: optional(docId),
  /** Results and the memory block call it so. */
  id: optional(docId),
  title: optional(title),
  content: optional(z.string()),
  parentId: optional(docId),
  before: optional(docId),
  toDocId: optional(docId),
  tags: optional(looseList(z.string())),
  version: optional(count),
  type: optional(documentType),
  keyword: optional(z.string()),
  tag: optional(z.string()),
  page: optional(count),
  pageSize: optional(count),
  fullContent: optional(flag),
  from,
  ...reviewFields,
};

interface Action {
  /** It is offered where one of these is allowed. With none, it only reads. */
  effects: WriteAction[];
  takes: (keyof typeof shape)[];
  about: string;
}

const actions = {
  create: {
    effects: ["create"],
    takes: ["title", "content", "parentId", "tags"],
    about: "title, content?, parentId? (any document can hold others), tags?",
  },
  read: {
    effects: [],
    takes: ["docId", "fullContent", "from"],
    about: "docId; gives a summary unless fullContent",
  },
  update: {
    effects: ["rename", "update", "edit"],
    takes: ["docId", "title", "tags", "content", "version"],
    about:
      "docId, with title (its heading and links to it follow) or tags (all of them), or with content (the whole body) and the version of a full read",
  },
  move: {
    effects: ["move"],
    takes: ["docId", "parentId", "before"],
    about: "docId, to parentId (none is the top) or before a sibling",
  },
  merge: {
    effects: ["delete"],
    takes: ["docId", "toDocId"],
    about: "appends docId's text to toDocId and deletes docId",
  },
  delete: { effects: ["delete"], takes: ["docId", "summary"], about: "docId, with its children" },
  list: {
    effects: [],
    takes: ["parentId", "type", "keyword", "tag", "page"],
    about: "the latest by type, keyword or tag, or parentId's children",
  },
} satisfies Record<string, Action>;

type ActionName = keyof typeof actions;

const actionNames = Object.keys(actions) as ActionName[];
const input = fields({ action: z.enum(actionNames), ...shape });

type Input = z.output<typeof input>;

function describe(names: ActionName[]): string {
  return `Manage whole documents. Some changes wait for the user's approval.${names.map((name) => ` ${name}: ${actions[name].about}.`).join("")}`;
}

/** `read` still works beside getDocText, but the model is not offered two ways to do one thing. */
function form({ has, allows }: Offer): ToolForm {
  const allowed = actionNames.filter((name) => {
    const { effects }: Action = actions[name];
    return effects.length === 0 || effects.some(allows);
  });
  const offered = allowed.filter((name) => name !== "read" || !has("getDocText"));
  const names = new Set<string>(offered.flatMap((name) => actions[name].takes));
  const taken = Object.entries(shape).filter(([name]) => names.has(name));
  return {
    description: describe(offered),
    input: fields({ action: z.enum(offered), ...Object.fromEntries(taken) }),
    accepts: fields({ action: z.enum(allowed), ...shape }),
  };
}

function requireId(call: Input): string {
  return required(call.docId ?? call.id, "docId", call.action);
}

function read(call: Input, context: ToolContext): Promise<DocumentRead | DocumentList> {
  if (call.action === "list") {
    const { parentId, keyword, tag } = call;
    if (parentId !== undefined) refuseUnused({ keyword, tag }, [], "list with parentId");
    return listDocuments(call, context);
  }
  const whole = call.fullContent || call.from !== undefined;
  return whole ? readBody(requireId(call), call.from, context) : readSummary(requireId(call), context);
}

async function plan(call: Input, context: ToolContext): Promise<PlannedWrite | undefined> {
  const { action, title, content, tags, type, parentId, before, toDocId } = call;
  if (action === "read" || action === "list") return undefined;
  refuseUnused({ title, content, tags, parentId, before, toDocId }, actions[action].takes, action);
  if (action === "create") {
    const create = {
      title: required(title, "title", action),
      content: await cleanText(content ?? "", null, context),
      type,
      tags,
      parentId,
      sessionId: context.options.sessionId,
    };
    return { docId: null, request: { create } };
  }
  const docId = requireId(call);
  if (action === "delete") return { docId, request: { delete: true } };
  if (action === "merge") return planMerge(docId, required(toDocId, "toDocId", action), context);
  if (action === "move")
    return planMove(docId, before ? { before, parentId } : { parentId: parentId ?? null }, context);
  if (content !== undefined) {
    const { request, target, unseen } = await planContent(
      docId,
      { title, content, tags },
      call.version,
      context,
    );
    return { ...(await keepingLinks(docId, request, { title }, context)), target, unseen };
  }
  if (title !== undefined || tags !== undefined)
    return keepingLinks(docId, { update: { title, tags } }, { title }, context);
  throw new AgentDocsError(
    "invalid_input",
    '"update" needs `title`, `content` or `tags`. Add one and call again.',
  );
}

export interface WrittenFields {
  id: string;
  /** Those that a new list of tags left out, which the model may not have seen. */
  removedTags?: string[];
}

async function report(
  { docId: id, version }: Stored,
  call: Input,
  context: ToolContext,
): Promise<WrittenFields> {
  if (call.action !== "update" || !call.tags || version === null || version === 1) return { id };
  const { history } = context.workspace;
  const [before, now] = await Promise.all([history.get(id, version - 1), history.get(id, version)]);
  const removed = before.tags.filter((tag) => !now.tags.includes(tag));
  return removed.length > 0 ? { id, removedTags: context.meter.take(removed, 500) } : { id };
}

export const document: Defined<
  "store",
  Input,
  ReadToolResult<DocumentRead | DocumentList> | WriteToolResult<WrittenFields>,
  true
> = {
  group: "store",
  reads: true,
  effects: ["create", "edit", "rename", "update", "move", "delete", "remember"],
  description: describe(actionNames),
  input,
  form,
  plan,
  read,
  report,
  draft: ({ action, id, docId = id, content }) =>
    action === "update" && docId && content ? { docId, edits: [], content } : undefined,
  toText: (output) => ("items" in output ? formatList(output) : undefined),
};
