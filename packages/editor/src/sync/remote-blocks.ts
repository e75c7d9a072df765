import type { Block, BlocksSince, DocumentBlocks, Workspace } from "@agent-docs/core";

type Copy = DocumentBlocks & Pick<BlocksSince, "createdAt">;

/** The blocks that `runs` stands for; undefined if `known` lacks one of them. */
function expandRuns(runs: BlocksSince["runs"], known: readonly Block[]): Block[] | undefined {
  const indexById = new Map(known.map(({ id }, index) => [id, index]));
  const blocks = runs.map((run) => {
    if (Array.isArray(run)) return run;
    const first = indexById.get(run.firstId);
    return first === undefined ? undefined : known.slice(first, first + run.count);
  });
  return blocks.every((run) => run !== undefined) ? blocks.flat() : undefined;
}

/** Gives a function that reads a document's blocks. After the first time, it fetches only those near a change. */
export function createBlockReader(documents: Workspace["documents"], id: string): () => Promise<Copy> {
  let copy: Copy | undefined;
  return async function read(): Promise<Copy> {
    const { runs, ...latest } = await documents.blocksSince(id, copy?.version ?? 0);
    // The id may have been purged and used again, or the database put back.
    const continues = !copy || (latest.createdAt === copy.createdAt && latest.version >= copy.version);
    const blocks = continues ? expandRuns(runs, copy?.blocks ?? []) : undefined;
    copy = blocks && { ...latest, blocks };
    return copy ?? read();
  };
}
