// A document whose state follows from its version, so that a lost or half-applied write shows.
import { deepStrictEqual, ok } from "node:assert";
import type { Edit, Workspace } from "@agent-docs/core";

const id = "ledger";
/** Longer than a chunk, so that each step writes two of them. */
const middle = `${"filler ".repeat(700)}end\n\n`.repeat(4);

const mark = (version: number): string => `mark${version}x`;
const contentAt = (version: number): string => `Head ${mark(version)}\n\n${middle}Tail ${mark(version)}\n`;

export async function createLedger({ documents }: Workspace): Promise<void> {
  await documents.create({ id, title: "Ledger", content: contentAt(1) });
}

/** Writes the next version, by an edit or by a proposal, and gives its number. A search first feeds the index. */
export async function advanceLedger({ documents, proposals, search }: Workspace): Promise<number> {
  const { version } = await documents.info(id);
  await search(mark(version));
  const edits: Edit[] = [{ op: "replaceText", find: mark(version), content: mark(version + 1), all: true }];
  if (version % 3 === 0) await proposals.accept((await proposals.create(id, edits)).id);
  else await documents.edit(id, edits);
  return version + 1;
}

/** The last acknowledged version is there, at most one more is, and history, proposals and the index agree. */
export async function checkLedger(workspace: Workspace, acknowledged: number): Promise<number> {
  const { documents, history, proposals, search } = workspace;
  // A commit that is still on its way from a dead writer lands before this one, or is stale.
  await documents.create({ title: "Fence" });
  const { version, content } = await documents.get(id);
  ok(
    version === acknowledged || version === acknowledged + 1,
    `version ${version} after ${acknowledged} was acknowledged`,
  );
  deepStrictEqual(content, contentAt(version));
  deepStrictEqual((await history.list(id)).items[0]?.version, version);
  for (const old of [1, Math.ceil(version / 2), Math.max(1, version - 1)])
    deepStrictEqual((await history.get(id, old)).content, contentAt(old));
  deepStrictEqual((await proposals.list({ status: "applied" })).total, Math.floor((version - 1) / 3));
  const found = async (number: number): Promise<string[]> =>
    (await search(mark(number)))
      .map((hit) => hit.snippet)
      .filter((snippet) => /^(Head|Tail)/.test(snippet))
      .sort();
  deepStrictEqual(await found(version), [`Head ${mark(version)}`, `Tail ${mark(version)}`]);
  for (const other of [version - 2, version - 1, version + 1]) deepStrictEqual(await found(other), []);
  return version;
}
