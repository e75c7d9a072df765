import { type NeonQueryFunction, neon, neonConfig } from "@neondatabase/serverless";
import type pg from "pg";
import postgres from "postgres";
import type { Scratch } from "./databases.ts";

export function postgresJs(scratch: Scratch, url: string, options: object = {}): postgres.Sql {
  const sql = postgres(url, { onnotice: () => {}, ...options });
  scratch.defer(() => sql.end());
  return sql;
}

/** Neon's real HTTP driver. Its service is a stand-in that runs each request on `pool`, with no network between. */
export function neonOver(pool: pg.Pool): NeonQueryFunction<false, false> {
  neonConfig.fetchFunction = async (_url: string, { body }: { body: string }): Promise<Response> => {
    const { query, params } = JSON.parse(body) as { query: string; params: unknown[] };
    const asText = { getTypeParser: () => (text: string) => text };
    try {
      const { fields, rows, command, rowCount } = await pool.query({
        text: query,
        values: params,
        rowMode: "array",
        types: asText,
      });
      return Response.json({ fields, rows, command, rowCount });
    } catch (error) {
      const { message, code } = error as pg.DatabaseError;
      return Response.json({ message, code }, { status: 400 });
    }
  };
  return neon("postgres://user:unused@neon.invalid/database");
}
