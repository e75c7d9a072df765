// A model may move text by deleting it in one call and retyping it in another. The two are known by a line that they
// share, and the deletion is kept from landing without its copy.
import { AgentDocsError } from "../../api/errors.ts";
import type { Proposal } from "../../api/proposals.ts";
import { splitLines } from "../../diff/index.ts";
import type { PlannedWrite, ToolContext } from "../definition.ts";
import { listWritten } from "../plan/body-writes.ts";
import { listStrings } from "../words.ts";
import type { Step } from "./steps.ts";

/** A shorter line, such as a heading or a rule, may stand in two places by chance. */
const tellingLength = 20;

function listTellingLines(texts: readonly string[]): string[] {
  return texts
    .flatMap((text) => splitLines(text))
    .map((line) => line.trim())
    .filter((line) => line.length >= tellingLength);
}

function sharesLine(texts: readonly string[], others: readonly string[]): boolean {
  const lines = new Set(listTellingLines(texts));
  return lines.size > 0 && listTellingLines(others).some((line) => lines.has(line));
}

/** The text that a write deletes outright. */
async function readDeleted({ docId, request }: PlannedWrite, { workspace }: ToolContext): Promise<string[]> {
  const { documents } = workspace;
  if (docId === null) return [];
  if ("delete" in request) return [(await documents.get(docId)).content];
  if (!Array.isArray(request)) return [];
  const deletions = request.filter((edit) => edit.op === "delete");
  const sections = deletions
    .filter((edit) => edit.section)
    .map(({ ref }) => documents.read(docId, { section: ref }));
  const refs = deletions.map(({ ref }) => ref);
  // A ref that is not stored is left for the write itself to judge.
  const [nodes, pages] = await Promise.all([
    refs.length > 0 ? documents.findNodes(docId, refs) : [],
    Promise.all(sections).catch(() => []),
  ]);
  return [
    ...[...nodes, ...pages.flatMap((page) => page.nodes)].map((node) => node?.markdown ?? ""),
    ...request.flatMap((edit) => (edit.op === "replaceText" && !edit.content.trim() ? edit.find : [])),
  ];
}

async function deletesAny(write: PlannedWrite, texts: string[], context: ToolContext): Promise<boolean> {
  return texts.length > 0 && sharesLine(await readDeleted(write, context), texts);
}

/** The text that calls would write, going by their unchecked arguments. */
function listCallTexts(calls: readonly unknown[]): string[] {
  const parts = calls.flatMap((call): unknown[] => [call, Object(call).edits ?? []].flat());
  return listStrings(parts.map((part) => Object(part).content ?? Object(part).markdown));
}

/** Those that a reviewer of this document would not see beside the write. */
function listElsewhere(proposals: Proposal[], { docId }: PlannedWrite): Proposal[] {
  return proposals.filter(({ documentIds }) => docId !== null && !documentIds.includes(docId));
}

/** A pending proposal that copies to another document what the write deletes. */
export async function findCopy(
  write: PlannedWrite,
  pending: Proposal[],
  context: ToolContext,
): Promise<Proposal | undefined> {
  const elsewhere = listElsewhere(pending, write);
  const deleted = elsewhere.length > 0 ? await readDeleted(write, context) : [];
  return elsewhere.find(({ changes }) =>
    sharesLine(
      deleted,
      changes.map(({ after }) => after),
    ),
  );
}

/** A pending proposal that deletes from another document what the write copies. */
export async function findDeletion(
  write: PlannedWrite,
  pending: Proposal[],
  context: ToolContext,
): Promise<Proposal | undefined> {
  const written = listWritten(write.request);
  for (const proposal of written.length > 0 ? listElsewhere(pending, write) : []) {
    const { action, documentId: docId, changes } = proposal;
    const deleted =
      action === "delete"
        ? await readDeleted({ docId, request: { delete: true } }, context).catch(() => [])
        : changes.flatMap(({ before, after }) => (after === "" ? before : []));
    if (sharesLine(written, deleted)) return proposal;
  }
  return undefined;
}

/** Whether the write deletes text that a later call of its step copies. */
export function precedesCopy(write: PlannedWrite, step: Step, context: ToolContext): Promise<boolean> {
  return deletesAny(write, listCallTexts(step.listUpcoming()), context);
}

/** Throws if the write deletes text whose copy, made in the same step, was refused or not accepted. */
export async function refuseOrphanedDeletion(
  write: PlannedWrite,
  step: Step,
  context: ToolContext,
): Promise<void> {
  const declined = listElsewhere(step.declined, write)
    .flatMap(({ changes }) => changes)
    .flatMap(({ applied, after }) => (applied ? [] : after));
  if (await deletesAny(write, [...declined, ...listCallTexts([...step.refused])], context))
    throw new AgentDocsError("conflict", "Nothing was deleted, since the copy of this text was not stored.");
}
