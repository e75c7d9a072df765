import {
  type AgentDocs,
  type AgentDocsOptions,
  createAgentDocs,
  inMemoryStorage,
  type Workspace,
} from "@agent-docs/core";
import { expect, onTestFinished } from "vitest";

/** How the tests reach a user's workspace: directly, or through some transport. */
export type Connect = (docs: AgentDocs, userId: string) => Workspace;

export function opener(connect: Connect) {
  return (options: Partial<AgentDocsOptions> = {}) => {
    const docs = createAgentDocs({ storage: inMemoryStorage(), ...options });
    onTestFinished(() => docs.close());
    const workspace = connect(docs, "ada");
    return { docs, workspace, ...workspace, as: (userId: string) => connect(docs, userId) };
  };
}

export type Open = ReturnType<typeof opener>;

export function failsWith(call: Promise<unknown>, code: string, message?: RegExp) {
  return expect(call).rejects.toMatchObject({
    code,
    ...(message && { message: expect.stringMatching(message) }),
  });
}

export async function refsOf(workspace: Pick<Workspace, "documents">, id: string) {
  return (await workspace.documents.nodes(id)).map((node) => node.ref);
}

export const paragraphs = (count: number) =>
  `${Array.from({ length: count }, (_, index) => `Paragraph ${index} ${"with some more words ".repeat(8).trim()}`).join("\n\n")}\n`;
