import { AgentDocsError } from "../../api/errors.ts";
import type { ToolContext } from "../definition.ts";
import { type Refusal, refuse } from "../results.ts";
import { clip, pageTokens } from "./budget.ts";
import { fittingNodes } from "./made-refs.ts";

function withBareIds(message: string, refs: readonly string[]): string {
  return refs.reduce((text, ref) => text.replaceAll(`#${ref}`, `${Number.parseInt(ref, 10)}`), message);
}

/** An error as a model may read it: within a page, and with a full ref only beside that node's whole text. */
export async function refusalOf(
  error: unknown,
  docId: unknown,
  { workspace }: Pick<ToolContext, "workspace">,
): Promise<Refusal> {
  if (!(error instanceof AgentDocsError)) {
    return refuse("storage_failed", "The workspace failed. Check what is stored before you call again.");
  }
  const { code, details } = error;
  const message = clip(error.message, pageTokens / 2);
  if (code === "conflict" && message !== error.message && typeof details.nodeId === "number") {
    return refuse(
      code,
      `Node ${details.nodeId} has changed, so nothing was written. Read it again for its text and ref.`,
    );
  }
  if (code !== "ambiguous_match" || !Array.isArray(details.refs)) return refuse(code, message);
  const refs: string[] = details.refs;
  const found = await workspace.documents.findNodes(String(docId), refs).catch(() => []);
  const nodes = fittingNodes(found.flatMap((node) => node ?? []));
  const unseen = refs.filter((ref) => !nodes.some((node) => node.ref === ref));
  return { ...refuse(code, withBareIds(message, unseen)), nodes };
}
