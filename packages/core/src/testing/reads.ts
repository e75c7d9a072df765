import type { Key, Range, StoredRow, Value } from "../storage/contract.ts";
import type { ColumnType, Table } from "../storage/table.ts";
import { tables } from "../storage/tables.ts";
import { same, sameInAnyOrder } from "./assert.ts";
import { type Cases, column, put, rows, type StorageUser, tableNames, write } from "./context.ts";

/** In code point order, which is neither a locale's order nor UTF-16's. */
// biome-ignore format: one line reads as one order
const orderedTexts = ["", " ", '"', "'", "10", "9", "A", "NULL", "Z", "\\", "a", "a b", "a,b", "ab", "{}", "é", "中", "\uFEFFa", "\uFFFD", "😀"];
const orderedIntegers = [Number.MIN_SAFE_INTEGER, -2, 0, 2, 10, 2 ** 32, Number.MAX_SAFE_INTEGER];
const samples = {
  text: [...orderedTexts, '{"b": 1.0,  "a":"\\u0000"}', "a\r\n\tb \n", "$1 ? %s"],
  integer: orderedIntegers,
  bytes: [
    new Uint8Array(),
    Uint8Array.from({ length: 256 }, (_, byte) => byte),
    new Uint8Array([1, 0, 255, 2]).subarray(1, 3),
  ],
};

function sample(type: ColumnType, at: number): Value {
  const values: Value[] = samples[type.replace("?", "") as keyof typeof samples];
  return values[at % (values.length + (type.endsWith("?") ? 1 : 0))] ?? null;
}

function sampleRows({ columns, key }: Table): StoredRow[] {
  const all = samples.text.map((_, row) =>
    Object.fromEntries(Object.entries(columns).map(([name, type], at) => [name, sample(type, row + at)])),
  );
  return [...new Map(all.map((row) => [JSON.stringify(key.map((name) => row[name])), row])).values()];
}

const pickKey = (row: StoredRow, columns: readonly string[]): Key => columns.map((name) => row[name]) as Key;

/** Checks which of a document's versions each range gives, and its count. */
async function checkVersions(
  context: StorageUser,
  documentId: string,
  expectations: [Partial<Range>, number[]][],
): Promise<void> {
  for (const [options, expected] of expectations) {
    const range: Range = { table: "versions", prefix: [documentId], columns: ["version"], ...options };
    same(await column(context, "version", range), expected, JSON.stringify(options));
    if (options.limit !== undefined || options.offset !== undefined) continue;
    const counted = await rows(context, { ...range, count: true });
    same(counted, [{ count: expected.length }], `the count of ${JSON.stringify(options)}`);
  }
}

export const readCases: Cases = {
  async "a new user has sequence number 0 and no rows"({ storage, user }) {
    const queries = tableNames.map((table) => ({ table, prefix: [] }));
    same(await storage.read(user, queries), { seq: 0, results: queries.map(() => []) }, "every table");
    same(await storage.read(user, []), { seq: 0, results: [] }, "no queries");
  },

  async "an index goes on by the columns of the key that it lacks"(context) {
    await write(context, put("activity", ...[0, 1, 2].map((ordinal) => ({ mark: "m", seq: 7, ordinal }))));
    const range: Range = { table: "activity", index: "mark", prefix: ["m", 7] };
    same(await column(context, "ordinal", { ...range, from: 1 }), [1, 2], "a bound past the index's columns");
    same(await column(context, "ordinal", { ...range, prefix: ["m", 7, 1] }), [1], "a prefix past them");
  },

  async "every table gives back its values exactly, and every index the rows with no null in it"(context) {
    for (const table of tableNames) {
      const stored = sampleRows(tables[table]);
      await write(context, put(table, ...stored));
      sameInAnyOrder(await rows(context, { table, prefix: [] }), stored, `${table} by range`);
      const keys = stored.map((row) => pickKey(row, tables[table].key));
      sameInAnyOrder(await rows(context, { table, keys }), stored, `${table} by key`);
      for (const [index, columns] of Object.entries<readonly string[]>(tables[table].indexes)) {
        const indexed = stored.filter((row) => columns.every((name) => row[name] !== null));
        sameInAnyOrder(await rows(context, { table, index, prefix: [] }), indexed, `${table}.${index}`);
        const keys = [...new Set(indexed.map((row) => pickKey(row, columns)[0] ?? ""))].map((value) => [
          value,
        ]);
        sameInAnyOrder(await rows(context, { table, index, keys }), indexed, `${table}.${index} by key`);
      }
    }
  },

  async "text sorts by code point, and integers by value"(context) {
    await write(
      context,
      put("tags", ...orderedTexts.toReversed().map((tag) => ({ tag }))),
      put("documents", ...orderedTexts.map((position, at) => ({ id: `${99 - at}`, position }))),
      put("versions", ...orderedIntegers.toReversed().map((version) => ({ version }))),
    );
    same(await column(context, "tag", { table: "tags", prefix: [] }), orderedTexts, "a key");
    const children: Range = { table: "documents", index: "children", prefix: [""], reverse: true };
    same(await column(context, "position", children), orderedTexts.toReversed(), "an index, reversed");
    same(await column(context, "version", { table: "versions", prefix: [""] }), orderedIntegers, "integers");
    const bounded: Range = { table: "tags", prefix: [], from: "中", to: "😀" };
    same(await column(context, "tag", bounded), orderedTexts.slice(-4), "bounds");
  },

  async "an index breaks ties by the key"(context) {
    await write(context, put("documents", ...["b", "c", "B", "a"].map((id) => ({ id, position: "k" }))));
    const range: Range = { table: "documents", index: "children", prefix: ["", "k"] };
    same(await column(context, "id", range), ["B", "a", "b", "c"], "forwards");
    same(await column(context, "id", { ...range, reverse: true, limit: 3 }), ["c", "b", "a"], "backwards");
    same(await column(context, "id", { ...range, from: "b" }), ["b", "c"], "a bound on the key");
  },

  async "a range takes bounds, a direction, an offset, a limit and a count"(context) {
    for (const documentId of ["d", "d1", "c"])
      await write(context, put("versions", ...[1, 2, 3, 4, 5].map((version) => ({ documentId, version }))));
    const expectations: [Partial<Range>, number[]][] = [
      [{}, [1, 2, 3, 4, 5]],
      [{ from: 4 }, [4, 5]],
      [{ to: 2 }, [1, 2]],
      [{ to: 0 }, []],
      [{ from: 3, to: 3 }, [3]],
      [{ from: 4, to: 2 }, []],
      [{ from: 2, to: 4, reverse: true }, [4, 3, 2]],
      [{ limit: 2 }, [1, 2]],
      [{ limit: 0 }, []],
      [{ offset: 3 }, [4, 5]],
      [{ offset: 9, limit: 1 }, []],
      [{ offset: 1, limit: 2, reverse: true }, [4, 3]],
      [{ prefix: ["d", 2] }, [2]],
    ];
    await checkVersions(context, "d", expectations);
  },

  async "a lookup matches whole values, and each query gets its own list"(context) {
    const stored = [
      { tag: "a", documentId: "1" },
      { tag: "a", documentId: "2" },
      { tag: "ab", documentId: "1" },
      { tag: "b", documentId: "2" },
    ];
    await write(context, put("tags", ...stored));
    const lookups: [Key[], number[]][] = [
      [[["a"]], [0, 1]],
      [
        [["b"], ["none"], ["ab"]],
        [2, 3],
      ],
      [
        [
          ["a", "1"],
          ["b", "2"],
          ["b", "1"],
        ],
        [0, 3],
      ],
      [[["A"], ["%"]], []],
      [[], []],
    ];
    const { results } = await context.storage.read(
      context.user,
      lookups.map(([keys]) => ({ table: "tags", keys })),
    );
    for (const [at, [keys, expected]] of lookups.entries())
      sameInAnyOrder(
        results[at] ?? [null],
        expected.map((row) => stored[row]),
        JSON.stringify(keys),
      );
    const some = await column(context, "tag", { table: "tags", keys: [["a"], ["b"], ["c"]], limit: 1 });
    sameInAnyOrder([...new Set(some)], ["a", "b"], "a limit, which is for each key");
  },

  async "where keeps the rows with its values, before paging and counting"(context) {
    const stored = [1, 2, 3, 4, 5, 6].map((version) => ({
      version,
      byAgent: version % 2,
      sessionId: version < 5 ? "s" : null,
    }));
    await write(context, put("versions", ...stored));
    const expectations: [Partial<Range>, number[]][] = [
      [{ where: {} }, [1, 2, 3, 4, 5, 6]],
      [{ where: { byAgent: 1 } }, [1, 3, 5]],
      [{ where: { byAgent: 0, sessionId: "s" } }, [2, 4]],
      [{ where: { sessionId: "S" } }, []],
      [{ where: { sessionId: "" } }, []],
      [{ where: { version: 3 }, from: 2 }, [3]],
      [{ where: { byAgent: 1 }, contains: { column: "sessionId", text: "S" } }, [1, 3]],
      [{ where: { byAgent: 1 }, reverse: true, offset: 1, limit: 1 }, [3]],
    ];
    await checkVersions(context, "", expectations);
  },

  async "contains is literal, in any letter case, and applies before paging"(context) {
    const texts = [
      "Élan ПРИВЕТ",
      "100% a_b",
      "1000 axb",
      "[a-c]* ^$ (x|y)? {2}+ \\d.",
      "下周三\n预算😀",
      "it's",
      "The longest common beginning, Ünë",
      "The longest common beginning, Öne",
      `${"Привет, ".repeat(99)}end`,
    ];
    await write(
      context,
      put("documents", { id: "null" }, ...texts.map((summary, at) => ({ id: `${at}`, summary }))),
    );
    const search = (text: string): Range => ({
      table: "documents",
      prefix: [],
      contains: { column: "summary", text },
    });
    const expectations: [string, string][] = [
      ["éLAN привет", "0"],
      ["elan", ""],
      ["Élan", "0"],
      ["100", "12"],
      ["0%", "1"],
      ["A_B", "1"],
      ["a.b", ""],
      ["a?b", ""],
      ["[A-C]*", "3"],
      ["三\n预算😀", "4"],
      ["T'S", "5"],
      ["the LONGEST common beginning, öNE", "7"],
      [`${"привет, ".repeat(99)}END`, "8"],
      [`${"привет, ".repeat(99)}no`, ""],
      ...Array.from("[]*^$()|?{}+\\.-", (text): [string, string] => [text, "3"]),
    ];
    for (const [text, expected] of expectations)
      same((await column(context, "id", search(text))).join(""), expected, `contains ${text}`);
    same(await column(context, "id", { ...search("B"), offset: 1, limit: 1 }), ["2"], "a page");
    same(await rows(context, { ...search("B"), count: true }), [{ count: 4 }], "a count");
    const long = search("the longest common beginning, ");
    same(
      await column(context, "id", { ...long, columns: ["id"], offset: 1, limit: 1 }),
      ["7"],
      "a long text's page",
    );
    same(
      await rows(context, { ...search("the longest common beginning, ü"), count: true }),
      [{ count: 1 }],
      "a long text's count",
    );
  },
};
