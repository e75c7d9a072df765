import { blankRow, tables } from "@agent-docs/core/adapter";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { afterEach, expect, it } from "vitest";
import { seeded } from "../../../bench/src/inputs.ts";
import { Scratch } from "../../../test/support/databases.ts";

const bin = process.env.PGVECTOR_BIN;
if (!bin) console.warn("Skipping some tests: PGVECTOR_BIN names no Postgres with pgvector.");

const scratch = new Scratch();
afterEach(() => scratch.close());

const random = seeded(1);
const draw = (length) => Int8Array.from({ length }, () => random() * 256 - 128);
const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);

it.skipIf(!bin)(
  "ranks by cosine once pgvector is installed, the rows from before and after alike",
  async () => {
    const pool = scratch.pool((await scratch.cluster(scratch.folder(), bin)).url);
    const open = () => postgresStorage(pool, { schema: "docs" });
    const vectors = Array.from({ length: 200 }, () => draw(48));
    const put = (user, model, entries) => {
      const rows = entries.map(([slot, vector]) => ({
        ...blankRow(tables.searchVectors),
        shelf: "s",
        slot,
        model,
        vector: new Uint8Array(vector),
      }));
      return open().commit(user, null, {
        kind: "derived",
        operations: [{ op: "put", table: "searchVectors", rows }],
      });
    };
    const query = draw(48);
    const range = {
      table: "searchVectors",
      prefix: ["s"],
      where: { model: 1 },
      columns: ["slot"],
      limit: 10,
    };
    const nearest = async () =>
      (await open().nearest("u", range, new Uint8Array(query)))?.map(({ slot }) => slot).sort();

    await put("u", 1, [...vectors.entries()].slice(0, 100));
    await put("u", 2, [
      [500, draw(7)],
      [501, []],
    ]);
    await put("another", 1, [[600, query]]);
    expect(await nearest()).toBeUndefined();
    await pool.query("create schema extensions; create extension vector schema extensions");
    expect(await Promise.all([nearest(), nearest()])).toMatchObject([{ length: 10 }, { length: 10 }]);
    await put("u", 1, [...vectors.entries()].slice(100));
    const score = (slot) => dot(vectors[slot], query) / Math.sqrt(dot(vectors[slot], vectors[slot]));
    expect(await nearest()).toEqual(
      [...vectors.keys()]
        .sort((a, b) => score(b) - score(a))
        .slice(0, 10)
        .sort(),
    );
  },
);
