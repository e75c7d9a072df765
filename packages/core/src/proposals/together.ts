// Joins parts into one plan. A commit's reads do not see its own writes, so parts must not depend on each other.
import { AgentDocsError } from "../api/errors.ts";
import { groupBy } from "../common/group-by.ts";
import type { StoredChange } from "../edit/index.ts";
import { type Action, getKind } from "./kinds/index.ts";
import type { Part } from "./kinds/kind.ts";
import type { VersionAction } from "./kinds/new-version.ts";
import { listOwnIds, type Plan } from "./plan.ts";

function refuse(fault: string): never {
  throw new AgentDocsError("invalid_input", `These cannot be proposed together: ${fault}`);
}

export const makesVersion = (action: Action): action is VersionAction => "changes" in action;

/** The part of a plan that makes a new version of a document. */
export function findVersionPart(
  { parts }: Plan,
  documentId: string,
): { index: number; action: VersionAction } | undefined {
  const index = parts.findIndex((part) => part.documentId === documentId && makesVersion(part.action));
  return index < 0 ? undefined : { index, action: parts[index]?.action as VersionAction };
}

/** Gives changes and fields the ids of their places. */
export function numberChanges(
  changes: readonly StoredChange[],
  fields: VersionAction["fields"],
): VersionAction {
  return {
    type: "edit",
    changes: changes.map((change, index) => ({ ...change, id: `c${index + 1}` })),
    fields: fields.map((field, index) => ({ ...field, id: `c${changes.length + index + 1}` })),
  };
}

/** A change to a body and a change to its fields become one. A title node that the first overwrites is left to it. */
function joinVersionActions(documentId: string, actions: readonly Action[]): VersionAction {
  const versions = actions.filter(makesVersion);
  const ofBody = versions.filter(({ type, changes }) => type !== "update" && changes.length > 0);
  const fields = versions.flatMap((action) => action.fields);
  if (
    versions.length < actions.length ||
    ofBody.length > 1 ||
    new Set(fields.map(({ field }) => field)).size < fields.length
  )
    refuse(
      `the document ${JSON.stringify(documentId)} comes twice. Give it one batch of edits, one \`update\` and one \`move\` at most.`,
    );
  const changes = ofBody.flatMap((action) => action.changes);
  const headings = versions
    .flatMap((action) => (action.type === "update" ? action.changes : []))
    .filter(({ nodeId }) => !changes.some((change) => change.nodeId === nodeId && change.before !== ""));
  return numberChanges([...headings, ...changes], fields);
}

function checkTreeParts(parts: readonly Part<Action>[]): void {
  if (parts.filter(({ action }) => action.type === "move" || action.type === "restore").length > 1)
    refuse("only one of them may move or restore a document. Propose the others apart.");
  for (const part of parts) {
    if (part.action.type !== "delete") continue;
    const deleted = new Set(part.action.subtree.map(({ id }) => id));
    const named = parts
      .filter((other) => other !== part)
      .flatMap((other) => getKind(other.action.type).places(other))
      .find((id) => deleted.has(id));
    if (named)
      refuse(`one deletes ${JSON.stringify(named)}, which another needs. Propose the deletion afterwards.`);
  }
}

/** Parts that change nothing are left out, unless all do. */
export function joinParts(all: readonly Part<Action>[]): Part<Action>[] {
  const changing = all.filter((part) => listOwnIds(part).length > 0);
  // A move changes no version, so it can stand beside a new version of the same document.
  const byDocument = groupBy(
    changing.length > 0 ? changing : all.slice(-1),
    ({ documentId, action }) => `${action.type === "move"} ${documentId}`,
  );
  const parts = Array.from(byDocument.values(), (same): Part<Action> => {
    const { documentId } = same[0] as Part<Action>;
    const actions = same.map(({ action }) => action);
    return {
      documentId,
      action: actions.length > 1 ? joinVersionActions(documentId, actions) : (actions[0] as Action),
    };
  });
  checkTreeParts(parts);
  return parts;
}

export function refuseMemories(): never {
  refuse("one of them is about a memory. Propose that one apart.");
}
