import { AgentDocsError } from "../../api/errors.ts";
import type { RequestPart } from "../../api/proposals.ts";
import type { PlannedWrite, ToolContext } from "../definition.ts";
import { fitDefinitions, listDefinitions } from "./references.ts";
import { joinSource } from "./sections.ts";

/** Appends one document's text to another and deletes it, both or neither. */
export async function planMerge(docId: string, toDocId: string, context: ToolContext): Promise<PlannedWrite> {
  const { workspace } = context;
  if (docId === toDocId) throw new AgentDocsError("invalid_input", "docId and toDocId must differ.");
  const page = await workspace.documents.read(docId);
  const { title, version } = page.document;
  if ((await workspace.documents.tree({ parentId: docId, depth: 1 })).length > 0)
    throw new AgentDocsError(
      "invalid_input",
      "Its child documents would be deleted with it. Move them first.",
    );
  await fitDefinitions(toDocId, { held: listDefinitions(page.nodes), copied: new Map() }, context);
  // Front matter counts only at the top of a file. Elsewhere it would read as a rule and a heading.
  const nodes = page.nodes.map((node) =>
    node.type === "frontMatter" ? { ...node, markdown: `~~~~yaml\n${node.markdown}\n~~~~` } : node,
  );
  const opening = nodes.find(({ type }) => type !== "frontMatter");
  const content = `${opening?.type === "heading" ? "" : `## ${title}\n\n`}${joinSource({ ...page, nodes })}`;
  const together: RequestPart[] = [
    { id: toDocId, what: [{ op: "insertAfter", ref: "@end", content }] },
    { id: docId, what: { delete: true }, baseVersion: version },
  ];
  return { docId: null, request: { together } };
}
