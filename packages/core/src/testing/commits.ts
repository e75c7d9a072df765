import type { Condition, Range, Storage, StoredRow, Writes } from "../storage/contract.ts";
import { type Table, thisCommit } from "../storage/table.ts";
import { tables } from "../storage/tables.ts";
import { same } from "./assert.ts";
import { type Cases, column, put, rows, tableNames, wholeRow, write } from "./context.ts";

const allTags: Range = { table: "tags", prefix: [] };
const tagging = (tag: string, kind: Writes["kind"] = "content"): Writes => ({
  kind,
  operations: [put("tags", { tag })],
});

export const commitCases: Cases = {
  async "a commit gives the sequence number, which all but a derived one move"({ storage, user, connect }) {
    same(await storage.commit(user, null, tagging("first", "derived")), 0, "derived, for a new user");
    same(await storage.commit(user, 0, tagging("content")), 1, "content");
    same(await storage.commit(user, 1, tagging("derived", "derived")), 1, "derived");
    same(await storage.commit(user, null, tagging("erasure", "erasure")), 2, "erasure");
    same(await storage.commit(user, 2, { kind: "content", operations: [] }), 3, "an empty commit");
    await storage.close();
    const found = await (await connect()).read(user, [{ ...allTags, count: true }]);
    same(found, { seq: 3, results: [[{ count: 4 }]] }, "after reopening");
  },

  async "a commit that expects another number writes nothing"(context) {
    const { storage, user } = context;
    same(await storage.commit(user, 1, tagging("early")), "stale", "ahead of a new user");
    await write(context, put("tags", { tag: "kept" }));
    same(await storage.commit(user, 0, tagging("late")), "stale", "behind");
    same(await storage.commit(user, 0, tagging("late", "derived")), "stale", "derived, and behind");
    same(await storage.commit(user, 2, tagging("early")), "stale", "ahead");
    const kept = wholeRow("tags", { tag: "kept" });
    same(await storage.read(user, [allTags]), { seq: 1, results: [[kept]] }, "the state");
  },

  async "a commit writes nothing unless each condition holds before its operations"(context) {
    const { storage, user } = context;
    await write(
      context,
      put("documents", { id: "a", version: 2, title: "It's", position: "m" }, { id: "b", parentId: "a" }),
    );
    await write({ storage, user: `${user}0` }, put("documents", { id: "c" }));
    const ranges: [Omit<Range, "table">, boolean][] = [
      [{ prefix: ["a"] }, true],
      [{ prefix: ["c"] }, false],
      [{ prefix: ["a"], where: { version: 2, title: "It's" } }, true],
      [{ prefix: ["a"], where: { version: 1 } }, false],
      [{ prefix: [], from: "b" }, true],
      [{ prefix: [], to: "Z" }, false],
      [{ prefix: [], offset: 1 }, true],
      [{ prefix: [], offset: 2 }, false],
      [{ index: "children", prefix: [""], from: "m", to: "m" }, true],
      [{ index: "children", prefix: ["a"] }, false],
    ];
    const all = ranges.map(
      ([range, exists]): Condition => ({ range: { table: "documents", ...range }, exists }),
    );
    for (const { range, exists } of all) {
      const conditions = [...all, { range, exists: !exists }, ...all];
      same(
        await storage.commit(user, null, { ...tagging("no"), conditions }),
        "stale",
        JSON.stringify(range),
      );
    }
    same(await storage.read(user, [allTags]), { seq: 1, results: [[]] }, "after the stale commits");
    const conditions = [...all, { range: allTags, exists: false }];
    same(await storage.commit(user, null, { ...tagging("yes"), conditions }), 2, "when all hold");
  },

  async "stamped columns take the commit's number"(context) {
    let seq = 0;
    for (const table of tableNames) {
      const { columns, key, stamped = [] }: Table = tables[table];
      if (stamped.length === 0) continue;
      const integers = Object.keys(columns).filter((name) => columns[name]?.startsWith("integer"));
      const filled = (names: readonly string[], value: number): StoredRow =>
        Object.fromEntries(names.map((name) => [name, value]));
      await write(context, put(table, filled(integers, thisCommit)));
      const row = wholeRow(table, { ...filled(integers, thisCommit), ...filled(stamped, ++seq) });
      same(await rows(context, { table, prefix: [] }), [row], `a row put in ${table}`);
      const outsideKey = stamped.filter((name) => !key.includes(name));
      const rowKey = key.map((name) => row[name] as string | number);
      await write(context, { op: "update", table, key: rowKey, set: filled(outsideKey, thisCommit) });
      const updated = { ...row, ...filled(outsideKey, ++seq) };
      same(await rows(context, { table, keys: [rowKey] }), [updated], `a row updated in ${table}`);
    }
  },

  async "of commits that race for one number or one condition, one wins"({ storage, user, connect }) {
    const rivals = [storage, storage, await connect(), await connect()];
    const ifFree = (round: number, kind: Writes["kind"], at: number): Writes => ({
      ...tagging(`${round}.${at}`, kind),
      conditions: [{ range: { ...allTags, from: `${round}` }, exists: false }],
    });
    const winners: string[] = [];
    for (let round = 0; round < 9; round++) {
      const race = (rival: Storage, at: number): Promise<number | "stale"> =>
        round < 3
          ? rival.commit(user, round, tagging(`${round}.${at}`))
          : rival.commit(user, null, ifFree(round, round < 6 ? "content" : "derived", at));
      const outcomes = await Promise.all(rivals.map(race));
      same(outcomes.toSorted(), [Math.min(round + 1, 6), "stale", "stale", "stale"], `round ${round}`);
      winners.push(`${round}.${outcomes.findIndex((outcome) => outcome !== "stale")}`);
    }
    same(await column({ storage, user }, "tag", allTags), winners, "the rows");
  },

  async "commits that rest on nothing all land, each with a number of its own"({ storage, user, connect }) {
    const writers = [storage, storage, await connect(), await connect()];
    const outcomes = await Promise.all(
      writers.map((writer, at) => writer.commit(user, null, tagging(`${at}`))),
    );
    same(outcomes.toSorted(), [1, 2, 3, 4], "the numbers");
  },
};
