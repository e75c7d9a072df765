import * as z from "zod/v4";
import { AgentDocsError } from "../api/errors.ts";
import { mostParts, type Proposal } from "../api/proposals.ts";
import { identifier, listOf, parseInput, versionNumber } from "../api/values.ts";
import { Queue } from "../common/queue.ts";
import { anyDocument, checkVersion, type OpenDocument, openDocument } from "../documents/rows.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { type Action, getKind, parseDocumentRequest, type Request } from "./kinds/index.ts";
import type { CompiledPart, Context, Part, RequestOptions } from "./kinds/kind.ts";

/** All that a proposal would do. */
export interface Plan {
  /** Its parts land all or none. Otherwise there is one part. */
  together: boolean;
  parts: Part<Action>[];
}

interface PartRequest {
  id: string | null;
  request: Request;
  baseVersion?: number;
}

export interface PlanRequest {
  together: boolean;
  parts: PartRequest[];
}

const togetherRequest = z.strictObject({
  together: listOf(
    z.strictObject({ id: identifier.nullable(), what: z.unknown(), baseVersion: versionNumber.optional() }),
    mostParts,
  ).refine((parts) => parts.length > 0, "is empty"),
});

export function parseRequest(handle: Handle, id: string | null, what: unknown): PlanRequest {
  if (typeof what !== "object" || what === null || !("together" in what))
    return { together: false, parts: [{ id, request: parseDocumentRequest(handle, what) }] };
  const parts = parseInput(togetherRequest, what, "what").together.map(({ what, ...part }) => ({
    ...part,
    request: parseDocumentRequest(handle, what),
  }));
  return { together: true, parts };
}

export function createContext(handle: Handle, snapshot: Snapshot): Context {
  const opened = new Map<string, Promise<OpenDocument>>();
  const open = (id: string): Promise<OpenDocument> => {
    const document = opened.get(id) ?? openDocument(snapshot, id);
    opened.set(id, document);
    return document;
  };
  return { handle, snapshot, open, loads: new Queue() };
}

/** Like `Promise.all`, but no read is left running after a failure, and the first failure in order is the one thrown. */
export async function settleAll<Result>(jobs: readonly Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(jobs);
  const results: Result[] = [];
  for (const job of jobs) results.push(await job);
  return results;
}

/** The parts are compiled side by side, so that their reads share round trips. */
export function compileParts(
  context: Context,
  { parts }: PlanRequest,
  origin: RequestOptions,
): Promise<CompiledPart<Action>[]> {
  const compile = async ({ id, request, baseVersion }: PartRequest): Promise<CompiledPart<Action>> => {
    if (id !== null && baseVersion !== undefined) {
      checkVersion(await anyDocument(context.snapshot, id), baseVersion);
      context.snapshot.restsOnRow("documents", [id], { version: baseVersion });
    }
    return getKind(request.kind).compile(context, id, request.what, origin);
  };
  const nameThePart =
    (index: number) =>
    (error: unknown): never => {
      if (parts.length === 1 || !(error instanceof AgentDocsError)) throw error;
      throw new AgentDocsError(
        error.code,
        `Part ${index + 1} of ${parts.length} failed. ${error.message}`,
        error.details,
      );
    };
  return settleAll(parts.map((part, index) => compile(part).catch(nameThePart(index))));
}

/** A change's id in its proposal. Each of several parts numbers its own changes, so their ids start with the part's. */
export function toChangeId({ parts }: Plan, partIndex: number, ownId: string): string {
  return parts.length > 1 ? `${partIndex + 1}.${ownId}` : ownId;
}

/** The ids of a part's changes within it. */
export function listOwnIds(part: Part<Action>): string[] {
  return getKind(part.action.type)
    .present(part, [])
    .map(({ id }) => id);
}

export function listChangeIds(plan: Plan): string[] {
  return plan.parts.flatMap((part, index) => listOwnIds(part).map((id) => toChangeId(plan, index, id)));
}

/** What a list needs of a plan, however large its text. */
export interface PlanOutline extends Pick<Proposal, "action" | "documentIds" | "whole"> {
  places: string[];
}

export function outlinePlan({ together, parts }: Plan): PlanOutline {
  const { type } = (parts[0] as Part<Action>).action;
  return {
    action: together ? "together" : type,
    documentIds: [...new Set(parts.map(({ documentId }) => documentId))],
    whole: together || getKind(type).whole,
    places: [...new Set(parts.flatMap((part) => getKind(part.action.type).places(part)))],
  };
}
