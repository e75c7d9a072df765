import type { FileEntry } from "@agent-docs/core";
import { unlessNotFound } from "../errors.ts";
import type { Pass } from "./pass.ts";

export type Body = Pick<FileEntry, "title" | "tags" | "parentId" | "version"> & { content: string };

/** Undefined for a document that has been deleted. */
export type ReadBody = (id: string) => Promise<Body | undefined>;

const batchSize = 200;

/** Reads documents that will be wanted in this order, many in one call. */
export function readAhead({ workspace, source }: Pass, entries: FileEntry[]): ReadBody {
  const order = entries.map(({ id }) => id);
  let batch = new Map<string, Body>();
  return async (id) => {
    if (!batch.has(id)) {
      const next = order.indexOf(id) + 1;
      const ids = [id, ...order.slice(next, next + batchSize)];
      const found = await workspace.files.list(source, { ids, content: true });
      batch = new Map(
        found.flatMap((entry) => (entry.content === undefined ? [] : [[entry.id, entry as Body]])),
      );
    }
    // A very large one has no room in a batch.
    return batch.get(id) ?? workspace.documents.get(id).catch(unlessNotFound);
  };
}
