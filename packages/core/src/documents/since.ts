import type { BlocksSince } from "../api/documents.ts";
import type { StoredBody } from "./body/stored-body.ts";

/** Reads only the chunks that were written after `version`, and names the others' blocks. */
export function runsSince(body: StoredBody, version: number): Promise<BlocksSince["runs"]> {
  const { chunks } = body.layout;
  const written = chunks.filter(({ stamp }) => stamp > version);
  const needs = written.length === chunks.length ? "all" : written.flatMap(({ ids }) => ids.slice(0, 1));
  const listRuns = (): BlocksSince["runs"] =>
    chunks.map(({ stamp, ids: [firstId], blockCount: count }, index) => {
      if (firstId === undefined) return [];
      return stamp > version ? [...body.blocksIn(index)] : { firstId, count };
    });
  return body.run(listRuns, needs);
}
