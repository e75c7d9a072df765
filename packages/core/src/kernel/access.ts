import { type Access, type Role, roles } from "../api/access.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { CommitEvent } from "../api/events.ts";

/** A handle, a snapshot or a transaction. */
interface Limited {
  readonly access: Access;
}

/** The scope of documents, and of the memories that every handle sees. */
export const noScope = "";

export const fullAccess: Access = { scopes: [], role: "owner", under: null };

/** Where new memories, conversations and their proposals go. */
export function writeScope({ access }: Limited): string {
  return access.scopes[0] ?? noScope;
}

/** The scopes whose rows may be seen. Of two memories with one key, that of the earlier scope wins. */
export function visibleScopes({ access }: Limited): string[] {
  return [...access.scopes, noScope];
}

export function seesScope({ access }: Limited, scope: string): boolean {
  return scope === noScope || access.scopes.includes(scope);
}

export function hasRole({ access }: Limited, role: Role): boolean {
  return roles.indexOf(access.role) >= roles.indexOf(role);
}

/** Throws `forbidden` unless the role is `needed` or above. `what` completes "may not …", and `remedy` "That needs …". */
export function requireRole(
  limited: Limited,
  needed: Role,
  what: string,
  remedy = `the role ${needed}`,
): void {
  if (hasRole(limited, needed)) return;
  const { role } = limited.access;
  throw new AgentDocsError("forbidden", `The role ${role} may not ${what}. That needs ${remedy}.`, {
    role,
    needed,
  });
}

/** Every role may change what is in its own scopes. All else needs an editor. */
export function requireWritable(limited: Limited, scope: string): void {
  if (!limited.access.scopes.includes(scope)) requireRole(limited, "editor", "change what is shared");
}

/** Every role may change what is in its own scopes. Elsewhere a suggester may propose, and withdraw. */
export function requireMayEmit(limited: Limited, event: CommitEvent, scope: string): void {
  if (hasRole(limited, "editor") || limited.access.scopes.includes(scope)) return;
  if (!("proposalId" in event)) requireWritable(limited, scope);
  else if (event.type !== "proposal.created" && event.status !== "withdrawn")
    requireRole(limited, "editor", "decide on this proposal");
  else requireRole(limited, "suggester", "propose");
}

/** A handle with no scope and no subtree. As an owner's, it exports and prunes every scope. */
export function isUnlimited({ access }: Limited): boolean {
  return access.scopes.length === 0 && access.under === null;
}
