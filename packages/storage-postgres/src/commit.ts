import { type Condition, pace, storageFormat, type Write, type Writes } from "@agent-docs/core/adapter";
import { named, rowTests, sortOrder, sqlTables } from "@agent-docs/core/sql";
import { openTransaction } from "./client.ts";
import { type Database, qualify } from "./database.ts";
import { errorCondition, OtherFormat } from "./errors.ts";
import { joinAsBytesIfLong } from "./long-text.ts";
import { valueToJson } from "./values.ts";

/** A condition, as the function takes it: the table, its comparisons, the offset, `exists`, and whether it has an index. */
function toCheck({ range, exists }: Condition): unknown[] {
  const tests = rowTests(range).map(([{ name }, operator, value]) => [name, operator, value]);
  const inIndex = sortOrder(range)
    .filter(({ nullable }) => nullable)
    .map(({ name }) => [name, "is not", null]);
  return [
    named(sqlTables, range.table).name,
    [...tests, ...inIndex],
    range.offset ?? 0,
    exists,
    range.index !== undefined,
  ];
}

const rowsPerStep = 100;

/** Steps, as the function takes them: the table, the action, its rows or keys, and what to set. */
function* toSteps(write: Write): Generator<unknown[]> {
  const table = named(sqlTables, write.table);
  if (write.op === "delete") yield [table.name, `delete ${write.keys[0]?.length ?? 0}`, write.keys];
  else if (write.op === "update") {
    const set = Object.entries(write.set).map(([field, value]) => [field, valueToJson(value)]);
    yield [table.name, "update", [write.key], Object.fromEntries(set)];
  } else {
    const fields = [...table.columns.keys()];
    for (let start = 0; start < write.rows.length; start += rowsPerStep) {
      const rows = write.rows.slice(start, start + rowsPerStep);
      yield [table.name, "put", rows.map((row) => fields.map((field) => valueToJson(row[field])))];
    }
  }
}

/** The pieces of a JSON array, made a step at a time so that a big commit leaves the event loop free. */
async function stepsJson(operations: readonly Write[]): Promise<string[]> {
  const pieces: string[] = [];
  for (const write of operations) {
    for (const step of toSteps(write)) {
      pieces.push((pieces.length > 0 ? "," : "") + JSON.stringify(step));
      await pace();
    }
  }
  return ["[", ...pieces, "]"];
}

/** Sent again only if the server rolled it back. After a dropped connection it may have landed, so that throws. */
export async function commit(
  database: Database,
  userId: string,
  expectedSeq: number | null,
  { operations, kind, conditions = [] }: Writes,
): Promise<number | "stale"> {
  const sql = `select ${qualify(database, "agent_docs_commit")}($1, $2, $3, $4, $5, $6::text::jsonb, $7::text::jsonb)`;
  const rise = kind === "derived" ? 0 : 1;
  const checks = JSON.stringify(conditions.map(toCheck));
  const pieces = await stepsJson(operations);
  const steps = database.takesBytes ? await joinAsBytesIfLong(pieces) : pieces.join("");
  const values = [database.schema, storageFormat, userId, expectedSeq, rise, checks, steps];
  const send = (): Promise<string[]> =>
    database.run(sql, values).catch((error: unknown) => {
      if (errorCondition(error) === "lostRace") return send();
      throw error;
    });
  const [outcome] = await send();
  if (outcome === "otherFormat") throw new OtherFormat();
  if (outcome === "inTransaction") throw openTransaction();
  return outcome === "stale" ? outcome : Number(outcome);
}
