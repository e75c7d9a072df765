import * as z from "zod/v4";
import { AgentDocsError } from "../../api/errors.ts";
import { mergeText } from "../../diff/index.ts";
import type {
  Defined,
  Offer,
  PlannedWrite,
  ReadToolResult,
  ToolContext,
  ToolForm,
  WriteToolResult,
} from "../definition.ts";
import { findTimeZone, parseMoment } from "../moments.ts";
import { describeChanges, listDeleted } from "../output/changes-text.ts";
import { getOwnProposal } from "../run/own-proposals.ts";
import { count, docId, fields, optional, required } from "../schema.ts";
import { changeName } from "../shown.ts";

const about = {
  changes: "the latest, with [-old-]{+new+} words; docId?, since? (a date, yesterday, 3d)",
  undo: "takes back one version of docId, the last by default, and keeps later ones",
  revert: "makes docId as it was at version",
  restore: "brings back the deleted docId",
};

type ActionName = keyof typeof about;

const actionNames = Object.keys(about) as ActionName[];
/** `changes` gives the last version no number. */
const version = z.preprocess((value) => (value === "latest" ? undefined : value), optional(count)).optional();
const shape = { docId: optional(docId), since: optional(z.string()), version };
const input = fields({ action: z.enum(actionNames), ...shape });

type Input = z.output<typeof input>;

function describe(names: ActionName[]): string {
  return `Past changes to documents.${names.map((name) => ` ${name}: ${about[name]}.`).join("")}`;
}

function form({ allows }: Offer): ToolForm {
  const names = actionNames.filter(
    (name) => name === "changes" || allows(name === "restore" ? name : "edit"),
  );
  const accepts = fields({ action: z.enum(names), ...shape });
  return { description: describe(names), input: accepts, accepts };
}

/** Taking versions back erases what they added. */
function findUnseen(
  docId: string,
  versions: [first: number, last: number],
  { known }: ToolContext,
): string | undefined {
  const [first, last] = versions;
  if ((known.version(docId) ?? 0) >= last) return undefined;
  for (let version = first; version <= last; version++) {
    if (!known.has(changeName(docId, version)))
      return `Nothing was written: you have not seen what version ${version} changed. Look at this document's "changes", or read all of it, then call again.`;
  }
  return undefined;
}

async function planUndo(
  docId: string,
  given: number | undefined,
  context: ToolContext,
): Promise<PlannedWrite> {
  const { documents, history } = context.workspace;
  const target = await documents.get(docId);
  const { version: baseVersion } = target;
  const version = given ?? baseVersion;
  if (version === 1)
    throw new AgentDocsError("invalid_input", "Version 1 made the document, so it has no change to undo.");
  const unseen = findUnseen(docId, [version, version], context);
  if (version === baseVersion)
    return { docId, request: { revert: version - 1, baseVersion }, target, unseen };
  const [before, after] = await Promise.all([history.get(docId, version - 1), history.get(docId, version)]);
  const { text, conflicts } = mergeText(after.content, target.content, before.content);
  if (conflicts.length > 0) {
    const message = `Later versions changed the same words as version ${version}. Edit the text instead, or revert.`;
    throw new AgentDocsError("conflict", message);
  }
  const title = target.title === after.title ? before.title : undefined;
  const tags =
    `${target.tags}` === `${after.tags}` && `${before.tags}` !== `${after.tags}` ? before.tags : undefined;
  return { docId, request: { content: text, title, tags, baseVersion }, target, unseen };
}

async function plan(
  { action, version, ...call }: Input,
  context: ToolContext,
): Promise<PlannedWrite | undefined> {
  if (action === "changes") return undefined;
  const docId = required(call.docId, "docId", action);
  if (action === "undo") return planUndo(docId, version, context);
  if (action === "restore") {
    const titled = (await listDeleted(context)).filter(
      ({ title }) => title.toLowerCase() === docId.toLowerCase(),
    );
    return { docId: titled.length === 1 && titled[0] ? titled[0].id : docId, request: { restore: true } };
  }
  const revert = required(version, "version", action);
  const target = await context.workspace.documents.info(docId);
  const unseen = findUnseen(docId, [revert + 1, target.version], context);
  return { docId, request: { revert, baseVersion: target.version }, target, unseen };
}

export const history: Defined<
  "undo",
  Input,
  ReadToolResult<{ changes: string }> | WriteToolResult<object>,
  true
> = {
  group: "undo",
  reads: true,
  effects: ["edit", "restore", "rename", "update", "remember", "delete"],
  description: describe(actionNames),
  input,
  form,
  plan,
  report({ docId }, _input, { shown }) {
    // The text that came back is not the model's own, so it no longer knows the whole body.
    shown.forgetVersion(docId);
    return {};
  },
  async read({ docId, since }, context): Promise<{ changes: string }> {
    const start = since && parseMoment(since, "since", "start", findTimeZone(context));
    return { changes: await describeChanges(docId, start, context) };
  },
  toText: (output) => ("changes" in output ? output.changes : undefined),
};

export const withdrawProposal: Defined<
  "undo",
  { proposalId: string },
  ReadToolResult<{ proposalId: string; status: "withdrawn" }>,
  false
> = {
  group: "undo",
  reads: false,
  effects: [],
  description: "Take back a proposal of yours that is still waiting.",
  input: fields({ proposalId: z.string().trim() }),
  async read({ proposalId }, context) {
    const { status, replacedBy } = await getOwnProposal(proposalId, context);
    if (replacedBy !== null)
      throw new AgentDocsError(
        "conflict",
        `Proposal ${replacedBy} took its place. Withdraw that one instead.`,
      );
    if (status !== "pending" && status !== "withdrawn")
      throw new AgentDocsError("conflict", `It no longer waits: its status is "${status}".`);
    await context.workspace.proposals.withdraw(proposalId);
    return { proposalId, status: "withdrawn" };
  },
};
