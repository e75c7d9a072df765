import type { Permissions } from "../../api/access.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { PlannedWrite, ToolContext } from "../definition.ts";
import type { ApprovalRequest, WriteAction } from "../options.ts";
import { type Effect, findEffects } from "./effects.ts";

const guardedActions: readonly WriteAction[] = ["edit", "delete", "restore"];

/** Whether a handle may have an effect at all, if only by proposing it. */
export function mayHaveEffect({ propose, remember }: Permissions, action: WriteAction): boolean {
  return propose || (remember && action === "remember");
}

/** A handle that may only suggest still writes the memories of its own scope. */
function mayWrite({ write, remember, scopes }: Permissions, { action, document }: Effect): boolean {
  if (write) return true;
  return remember && (document ? scopes.includes(document.scope ?? "") : action === "remember");
}

async function askPolicy(request: ApprovalRequest, { options }: ToolContext): Promise<boolean> {
  const { needsApproval, onError } = options;
  try {
    const answer = typeof needsApproval === "function" ? await needsApproval(request) : needsApproval;
    if (typeof answer === "boolean") return answer;
    return guardedActions.includes(request.action) || request.risk !== undefined;
  } catch (error) {
    onError?.(error);
    return true;
  }
}

/** `free`: it is made at once. `consent`: it is proposed. `suggestion`: it is, and this handle may not decide on it. */
export type Clearance = "free" | "consent" | "suggestion";

/** Judges a write by its effects. Throws `forbidden` for one that the set may not have. */
export async function clearWrite(
  write: PlannedWrite,
  tool: string,
  context: ToolContext,
  permissions: Permissions,
): Promise<Clearance> {
  const { workspace, options } = context;
  const { needsApproval, disabledEffects } = options;
  if (typeof needsApproval === "boolean" && permissions.write && !disabledEffects?.length)
    return needsApproval ? "consent" : "free";
  const effects = await findEffects(write, workspace);
  const disabled = effects.find(({ action }) => disabledEffects?.includes(action));
  if (disabled) {
    const message = `This would have the effect "${disabled.action}", which is switched off. Tell the user.`;
    throw new AgentDocsError("forbidden", message);
  }
  if (!effects.every((effect) => mayWrite(permissions, effect))) return "suggestion";
  for (const effect of effects) {
    if (await askPolicy({ ...effect, tool }, context)) return permissions.write ? "consent" : "suggestion";
  }
  return "free";
}
