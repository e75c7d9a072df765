import type { Scratch } from "../../test/support/databases.ts";

/** An empty schema on the server at `PG_URL`, or else in a throwaway cluster. Undefined if there can be neither. */
export async function scratchPostgres(scratch: Scratch): Promise<string | undefined> {
  if (process.env.PG_URL) return scratch.schema(process.env.PG_URL);
  try {
    return (await scratch.cluster()).url;
  } catch {
    console.log("\nPostgres was not measured: set PG_URL, or install Debian's postgresql package.");
    return undefined;
  }
}
