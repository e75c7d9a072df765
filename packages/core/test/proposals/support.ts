import type { AgentDocsOptions } from "@agent-docs/core";
import { opener } from "../workspace/harness.ts";

export { failsWith, paragraphs } from "../workspace/harness.ts";

/** A workspace with one document for each entry, whose id and title are the entry's name. */
export async function withDocuments(
  contents: Record<string, string> = {},
  options: Partial<AgentDocsOptions> = {},
) {
  const opened = opener((docs, userId) => docs.workspace(userId))(options);
  for (const [id, content] of Object.entries(contents))
    await opened.documents.create({ id, title: id, content });
  return {
    ...opened,
    textOf: async (id: string) => (await opened.documents.get(id)).content,
    pending: async () => (await opened.proposals.list({ status: "pending" })).items,
  };
}

export const swap = (find: string, content: string, more = {}) => ({
  op: "replaceText" as const,
  find,
  content,
  ...more,
});
export const append = (content: string, more = {}) => ({
  op: "insertAfter" as const,
  ref: "@end",
  content,
  ...more,
});
export const verdicts = (proposal) => proposal.changes.map((change) => change.status);
