import { sleep } from "../common/sleep.ts";
import type { Query, Range, Storage, StoredRow } from "../storage/contract.ts";
import { eventually, same, settle } from "./assert.ts";
import { type Cases, column, put, rows, wholeRow, write } from "./context.ts";

const allTags: Range = { table: "tags", prefix: [] };

export const writeCases: Cases = {
  async "put replaces a row and update changes part of one, indexes included"(context) {
    const byPosition: Range = { table: "documents", index: "children", prefix: [] };
    await write(
      context,
      put(
        "documents",
        { id: "a", position: "1", title: "A" },
        { id: "b", position: "2" },
        { id: "c", title: "C" },
      ),
    );
    await write(
      context,
      put("documents", { id: "a", position: "3" }),
      { op: "update", table: "documents", key: ["b"], set: { position: null } },
      { op: "update", table: "documents", key: ["c"], set: { position: "0", version: 7 } },
      { op: "update", table: "documents", key: ["c"], set: {} },
      { op: "update", table: "documents", key: ["missing"], set: { position: "4" } },
    );
    const expected: StoredRow[] = [
      { id: "c", position: "0", title: "C", version: 7 },
      { id: "a", position: "3" },
    ];
    same(
      await rows(context, byPosition),
      expected.map((row) => wholeRow("documents", row)),
      "the index",
    );
    same(await column(context, "id", { table: "documents", prefix: [] }), ["a", "b", "c"], "the table");
    await write(context, { op: "delete", table: "documents", keys: [["c"]] });
    same(await column(context, "id", byPosition), ["a"], "the index after a deletion");
  },

  async "delete takes whole keys, prefixes, or everything"(context) {
    const names = ["a 1", "a 2", "ab 1", "b 1", "b 2", "c 1"].map((name) => name.split(" "));
    await write(context, put("tags", ...names.map(([tag = "", documentId = ""]) => ({ tag, documentId }))));
    const after = async (...keys: string[][]): Promise<string> => {
      await write(context, { op: "delete", table: "tags", keys });
      return (await rows(context, allTags)).map((row) => `${row.tag}${row.documentId}`).join();
    };
    same(await after(), "a1,a2,ab1,b1,b2,c1", "no keys");
    same(await after(["b", "1"], ["c", "2"]), "a1,a2,ab1,b2,c1", "whole keys");
    same(await after(["a"], ["c"]), "ab1,b2", "prefixes");
    same(await after([]), "", "everything");
  },

  async "the operations of a commit apply in order"(context) {
    await write(context, put("chunks", { documentId: "d", position: "old" }));
    await write(
      context,
      put("chunks", { documentId: "d", position: "gone" }),
      { op: "delete", table: "chunks", keys: [["d"]] },
      put(
        "chunks",
        { documentId: "d", position: "a", text: "1" },
        { documentId: "d", position: "b", text: "1" },
      ),
      { op: "update", table: "chunks", key: ["d", "a"], set: { text: "2" } },
      { op: "update", table: "chunks", key: ["d", "b"], set: { text: "2" } },
      put("chunks", { documentId: "d", position: "b", text: "3" }),
    );
    same(await column(context, "text", { table: "chunks", prefix: [] }), ["2", "3"], "the chunks");
  },

  async "takes big batches and big values"(context) {
    // The rows have more values than one statement of Postgres takes, and the keys more than one of SQLite.
    const keys = Array.from({ length: 17_000 }, (_, version) => ["d", version]);
    const many = Array.from({ length: 6000 }, (_, version) =>
      wholeRow("versions", { documentId: "d", version }),
    );
    const { storage, user } = context;
    const lines = (bytes: number): string => "长 line\n".repeat(bytes / 9);
    const { maxRowBytes = 3_000_000 } = storage;
    if (storage.maxRowBytes) {
      const operations = [
        put("tags", { tag: "lost" }),
        put("checkpoints", { state: lines(maxRowBytes + 1000) }),
      ];
      const refusal = await settle(storage.commit(user, null, { kind: "content", operations }));
      same([refusal, await rows(context, allTags)], ["limit_exceeded", []], "a row past maxRowBytes");
    }
    const state = lines(maxRowBytes - 1000);
    await write(context, { op: "put", table: "versions", rows: many }, put("checkpoints", { state }));
    same((await rows(context, { table: "versions", keys })).length, many.length, "rows looked up");
    same(await column(context, "state", { table: "checkpoints", prefix: [] }), [state], "a big value");
    const queries = keys.slice(0, 300).map((prefix): Query => ({ table: "versions", prefix }));
    same((await storage.read(user, queries)).results.flat(), many.slice(0, 300), "300 queries");
    await write(context, { op: "delete", table: "versions", keys: keys.slice(0, 1000) });
    same(await rows(context, { table: "versions", prefix: [], count: true }), [{ count: 5000 }], "rows left");
  },

  async "a read sees all of a commit or none of it"({ storage, user, connect }) {
    const other = await connect();
    const writing = async (): Promise<void> => {
      for (let at = 0; at < 20; at++)
        await write(
          { storage: other, user },
          put("tags", { tag: `${at}` }),
          put("versions", { version: at }),
        );
    };
    const reading = async (): Promise<void> => {
      const counts = (["tags", "versions"] as const).map((table) => ({ table, prefix: [], count: true }));
      for (let at = 0; at < 40; at++) {
        const { seq, results } = await storage.read(user, counts);
        same(results.flat(), [{ count: seq }, { count: seq }], `the counts at ${seq}`);
      }
    };
    await Promise.all([writing(), reading()]);
  },

  async "users are apart, whatever their ids look like"({ storage }) {
    const users = ["u1", "u10", "u_", "u%", "*", "", "U1", "u1 ", "u1'--", "用户"];
    const queries: Query[] = [
      { table: "documents", prefix: [] },
      { table: "documents", keys: [["same"]] },
      { table: "documents", index: "children", keys: [[""], ["other"]] },
      { table: "documents", index: "children", prefix: [], contains: { column: "id", text: "same" } },
    ];
    for (const user of users)
      await write({ storage, user }, put("documents", { id: "same", position: "same", title: user }));
    for (const user of users) {
      for (const query of queries)
        same(await column({ storage, user }, "title", query), [user], `what "${user}" sees`);
      await write(
        { storage, user },
        { op: "update", table: "documents", key: ["same"], set: { title: "changed" } },
      );
      await write({ storage, user }, { op: "delete", table: "documents", keys: [[]] });
    }
  },

  async "watch wakes after each of another connection's commits, until it is stopped"({
    storage,
    user,
    connect,
  }) {
    const other: Storage = await connect();
    let [seen, stoppedWakes] = [0, 0];
    const stopFirst = storage.watch(user, () => stoppedWakes++);
    const stop = storage.watch(user, async () => {
      seen = (await storage.read(user, []).catch(() => ({ seq: seen }))).seq;
    });
    stopFirst();
    for (const seq of [1, 2, 3]) {
      await write({ storage: other, user }, put("tags", { tag: `${seq}` }));
      await eventually(() => seen === seq, `a wake after commit ${seq}`);
    }
    await sleep(20);
    stop();
    same(stoppedWakes, 0, "wakes of a stopped watcher");
  },
};
