// A model may move text by deleting it in one call and retyping it in another. The two are known by a line that they
// share, and the deletion is kept from landing without its copy.

import type { Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Proposal } from "../../api/proposals.ts";
import { splitLines } from "../../diff/index.ts";
import { sectionRef } from "../../markdown/ref.ts";
import type { PlannedWrite, ToolContext } from "../definition.ts";
import { listWritten } from "../plan/body-writes.ts";
import { readNamedNodes } from "../plan/sections.ts";
import { listStrings } from "../words.ts";
import type { Step } from "./steps.ts";
import { stripLink } from "./titles.ts";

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
  if (docId === null) return [];
  if ("delete" in request) return [(await workspace.documents.get(docId)).content];
  if (!Array.isArray(request)) return [];
  const deletions = request.filter((edit) => edit.op === "delete");
  return [
    ...(await readNamedNodes(docId, deletions, workspace)).map(({ markdown }) => markdown),
    ...request.flatMap((edit) => (edit.op === "replaceText" && !edit.content.trim() ? edit.find : [])),
  ];
}

async function deletesAny(write: PlannedWrite, texts: string[], context: ToolContext): Promise<boolean> {
  return texts.length > 0 && sharesLine(await readDeleted(write, context), texts);
}

/** The unchecked arguments of calls, and of each of their edits. */
function listCallParts(calls: readonly unknown[]): Record<string, unknown>[] {
  return calls.flatMap((call) => [call, Object(call).edits ?? []].flat().map(Object));
}

/** The text that calls would write. */
function listCallTexts(calls: readonly unknown[]): string[] {
  return listStrings(listCallParts(calls).map((part) => part.content ?? part.markdown));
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

/** Whether any of the calls writes text to the document, going by their unchecked arguments. */
async function writesTo(calls: unknown[], docId: string, { workspace }: ToolContext): Promise<boolean> {
  const { title } = await workspace.documents.info(docId);
  const writers = calls.filter((call) => listCallTexts([call]).length > 0);
  const names = listStrings(listCallParts(writers).map((part) => [part.docId, part.id]));
  return names.some(
    (name) => name === docId || name === "*" || stripLink(name).toLowerCase() === title.toLowerCase(),
  );
}

/** The deletion of a section that the model has seen, as that of the blocks which it holds now. */
async function pinSection(docId: string, edit: Edit, { workspace }: ToolContext): Promise<Edit[]> {
  if (edit.op !== "delete" || !edit.section) return [edit];
  const page = await workspace.documents.read(docId, { section: edit.ref }).catch(() => undefined);
  const refs = page?.nodes.map(({ ref }) => ref) ?? [];
  if (!page || sectionRef(refs) !== edit.ref) return [edit];
  return refs.map((ref) => ({ op: "delete", ref, why: edit.why }));
}

/**
 * If the write deletes text that a later call of its step copies, gives the write to make after that call.
 * It must not take in the copy, so one that finds its text by searching the copy's document does not wait.
 */
export async function deferDeletion(
  write: PlannedWrite,
  step: Step,
  context: ToolContext,
): Promise<PlannedWrite | undefined> {
  const { docId, request } = write;
  const upcoming = step.listUpcoming();
  if (docId === null || !(await deletesAny(write, listCallTexts(upcoming), context))) return undefined;
  if (!Array.isArray(request) || !(await writesTo(upcoming, docId, context))) return write;
  if (request.some(({ op }) => op === "replaceText")) return undefined;
  const pinned = await Promise.all(request.map((edit) => pinSection(docId, edit, context)));
  return { ...write, request: pinned.flat() };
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
