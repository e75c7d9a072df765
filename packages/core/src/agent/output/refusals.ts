import { AgentDocsError } from "../../api/errors.ts";
import type { ToolContext } from "../definition.ts";
import { type Refusal, refuse } from "../results.ts";
import { pageTokens } from "./budget.ts";
import { takeNodes } from "./made-refs.ts";

type Setting = Pick<ToolContext, "workspace" | "offer" | "meter" | "shown">;

function withBareIds(message: string, refs: readonly string[]): string {
  return refs.reduce((text, ref) => text.replaceAll(`#${ref}`, `${Number.parseInt(ref, 10)}`), message);
}

/** The workspace advises a programmer. A model is advised only what its tools can do. */
function adviseModel({ code, message, details }: AgentDocsError, { offer }: Setting): string {
  if (code === "forbidden")
    return `${message.replace(/\. .*/s, ".")} Tell the user that you may not do this.`;
  if (code === "already_decided")
    return "That proposal no longer waits. Read the document for how it stands now.";
  const { id, deleted }: Record<string, unknown> = details;
  if (code !== "not_found" || !deleted) return message;
  const advice =
    offer.has("history") && offer.allows("restore")
      ? 'If the user wants it back, use the history tool\'s "restore".'
      : "Only the user can bring it back.";
  return `The document ${JSON.stringify(id)} is deleted. ${advice}`;
}

/** An error as a model may read it: within a page, and with a full ref only beside that node's whole text. */
export async function toRefusal(error: unknown, docId: unknown, setting: Setting): Promise<Refusal> {
  if (!(error instanceof AgentDocsError))
    return refuse("storage_failed", "The workspace failed. Check what is stored before you call again.");
  const { workspace, meter, shown } = setting;
  const { code } = error;
  const details: Record<string, unknown> = error.details;
  const advice = adviseModel(error, setting);
  const message = meter.clip(advice, pageTokens / 2);
  if (code === "conflict" && message !== advice && typeof details.nodeId === "number") {
    return refuse(
      code,
      `Node ${details.nodeId} has changed, so nothing was written. Read it again for its text and ref.`,
    );
  }
  if (code === "conflict" && typeof details.ref === "string") shown.note([details.ref]);
  const refs: string[] = Array.isArray(details.refs) ? details.refs.filter((ref) => /[a-z]$/.test(ref)) : [];
  if (code !== "ambiguous_match" || refs.length === 0) return refuse(code, message);
  const found = await workspace.documents.findNodes(String(docId), refs).catch(() => []);
  const nodes = takeNodes(
    found.flatMap((node) => (node && refs.includes(node.ref) ? node : [])),
    meter,
  );
  shown.note(nodes.map(({ ref }) => ref));
  const unseen = refs.filter((ref) => !nodes.some((node) => node.ref === ref));
  return { ...refuse(code, withBareIds(message, unseen)), nodes };
}
