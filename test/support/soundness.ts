import { createAgentDocs, inMemoryStorage, type Workspace } from "@agent-docs/core";
import { expect } from "vitest";

/** Every live document with its nodes, and every version of it. */
export async function readContents({ documents, history }: Workspace): Promise<unknown[]> {
  const contents = [];
  for (const { id, version } of (await documents.list({ pageSize: 200 })).items) {
    const versions = [];
    for (let number = 1; number <= version; number++) versions.push(await history.get(id, number));
    contents.push({ ...(await documents.get(id)), nodes: await documents.nodes(id), versions });
  }
  return contents;
}

/** The passages that each query finds, in no order. */
export async function findPassages({ search }: Workspace, queries: readonly string[]): Promise<string[][]> {
  const found = [];
  for (const query of queries) {
    const hits = await search(query, { limit: 200 });
    found.push(hits.map(({ documentId, ref, snippet }) => `${documentId} ${ref} ${snippet}`).sort());
  }
  return found;
}

/** The index, as it stands, finds what one built afresh from the content does. */
export async function expectIndexAgrees(workspace: Workspace, queries: readonly string[]): Promise<void> {
  const rebuilt = createAgentDocs({ storage: inMemoryStorage() }).workspace("rebuilt");
  await rebuilt.import(await workspace.export());
  expect(await findPassages(workspace, queries)).toEqual(await findPassages(rebuilt, queries));
}
