import { type Condition, storageFormat, thisCommit, type Write, type Writes } from "@agent-docs/core/adapter";
import {
  columnList,
  named,
  newerFormat,
  onConflictReplace,
  rowTests,
  type SqlColumn,
  type SqlTable,
  selectFormat,
  sqlTables,
  startsWith,
  usersTable,
} from "@agent-docs/core/sql";
import { lostRace, type PostgresClient, queryJson } from "./client.ts";
import { regexPattern } from "./read.ts";
import { columnFromJson, indexGuards, typeNames, valueToJson } from "./values.ts";

/** One step of a commit, as the function takes it: the table, the action, its rows or keys, and what to set. */
function toStep(write: Write): unknown[] {
  const table = named(sqlTables, write.table);
  if (write.op === "delete") return [table.name, `delete ${write.keys[0]?.length ?? 0}`, write.keys];
  if (write.op === "put") {
    const fields = [...table.columns.keys()];
    return [table.name, "put", write.rows.map((row) => fields.map((field) => valueToJson(row[field])))];
  }
  const set = Object.entries(write.set).map(([field, value]) => [field, valueToJson(value)]);
  return [table.name, "update", [write.key], Object.fromEntries(set)];
}

/** A condition, as the function takes it: the table, each column's comparison, the offset, and `exists`. */
function toCheck({ range, exists }: Condition): unknown[] {
  const table = named(sqlTables, range.table);
  const tests = rowTests(range).map(([{ name }, operator, value]) =>
    operator === "contains" ? [name, "~", regexPattern(String(value))] : [name, operator, value],
  );
  const indexed = range.index === undefined ? [] : named(table.indexes, range.index).order;
  const present = indexed.filter(({ nullable }) => nullable).map(({ name }) => [name, "is not", null]);
  return [table.name, [...tests, ...present], range.offset ?? 0, exists, range.index !== undefined];
}

/** The SQL for what a column is to hold, from the text of a JSON value. */
function storedValue(column: SqlColumn, text: string): string {
  const value = columnFromJson(column, text);
  return column.stamped ? `case when ${value} = ${thisCommit} then _stamp else ${value} end` : value;
}

function putAction(table: SqlTable): string {
  const columns = [...table.columns.values()];
  const values = columns.map((column, at) => storedValue(column, `_row->>${at}`));
  return `when 'put' then
        insert into ${table.name} (user_id, ${columnList(columns)})
        select _user, ${values.join(", ")} from jsonb_array_elements(_step->2) _row
        ${onConflictReplace(table)};`;
}

/** An action that runs `statement` on the rows that start with each of the step's keys. */
function keyedAction(action: string, statement: string, table: SqlTable, length: number): string {
  let taken = 0;
  const where = startsWith(
    "_user",
    table.key.slice(0, length),
    (type) => `(_key->>${taken++})::${typeNames[type]}`,
  );
  return `when '${action}' then for _key in select jsonb_array_elements(_step->2) loop
        ${statement} where ${where};
      end loop;`;
}

function tableActions(table: SqlTable): string {
  const { name, key, rest } = table;
  const assignments = rest.map((column) => {
    const value = storedValue(column, `_set->>'${column.field}'`);
    return `${column.name} = case when _set ? '${column.field}' then ${value} else ${column.name} end`;
  });
  const actions = [
    putAction(table),
    rest.length > 0
      ? keyedAction("update", `update ${name} set ${assignments.join(", ")}`, table, key.length)
      : "when 'update' then null;",
    ...Array.from({ length: key.length + 1 }, (_, length) =>
      keyedAction(`delete ${length}`, `delete from ${name}`, table, length),
    ),
  ];
  return `when '${name}' then case _step->>1\n      ${actions.join("\n      ")}\n    end case;`;
}

/**
 * A function makes a commit one statement, and the server keeps its plans with no state in the session.
 * It gives the user's sequence number or "stale", or `{ format }` if the database is not in the caller's format.
 * Writing the user's row first keeps their other commits out, at every isolation level.
 * Every commit is synced: after a crash, a lost one would let a sequence number stand for two states.
 */
export const createCommitFunction = (): string =>
  `create function agent_docs_commit(_format integer, _user text, _expected bigint, _rise integer, _checks jsonb, _steps jsonb)
returns json language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $commit$
declare
  _stored integer := (${selectFormat});
  _seq bigint;
  _stamp bigint;
  _holds boolean;
  _step jsonb;
  _key jsonb;
  _set jsonb;
begin
  if _stored <> _format then return json_build_object('format', _stored); end if;
  insert into ${usersTable} as own values (_user, _rise)
    on conflict (user_id) do update set seq = own.seq + _rise returning seq into _seq;
  _holds := _expected is null or _expected = _seq - _rise;
  for _step in select jsonb_array_elements(_checks) loop
    exit when not _holds;
    execute format('select exists (select from %I where user_id = $1 %s %s offset $2) = $3', _step->>0,
      (select string_agg(format('and %I %s %L', btrim(test->>0, '"'),
        substring(test->>1 from '^(?:[<>]?=|~|is not)$'), test->>2), ' ') from jsonb_array_elements(_step->1) test),
      case when (_step->>4)::boolean then 'and ${indexGuards.join(" and ")}' end)
    into _holds using _user, (_step->>2)::bigint, (_step->>3)::boolean;
  end loop;
  if not _holds then
    update ${usersTable} set seq = seq - _rise where user_id = _user;
    return '"stale"';
  end if;
  _stamp := case when _rise = 0 then ${thisCommit} else _seq end;
  if current_setting('synchronous_commit') = 'off' then set local synchronous_commit = on; end if;
  for _step in select jsonb_array_elements(_steps) loop
    _set := _step->3;
    case _step->>0
    ${[...sqlTables.values()].map(tableActions).join("\n    ")}
    end case;
  end loop;
  return to_json(_seq);
end $commit$`;

type Outcome = number | "stale" | { format: number };

/** Sent again only if the server rolled it back. After a dropped connection it may have landed, so that throws. */
export async function commit(
  client: PostgresClient,
  userId: string,
  expectedSeq: number | null,
  { operations, kind, conditions = [] }: Writes,
): Promise<number | "stale"> {
  const rise = kind !== "derived" || expectedSeq !== null ? 1 : 0;
  const send = (): Promise<Outcome> =>
    queryJson<Outcome>(
      client,
      "select agent_docs_commit($1, $2, $3, $4, $5::text::jsonb, $6::text::jsonb)::text as json",
      [
        storageFormat,
        userId,
        expectedSeq,
        rise,
        JSON.stringify(conditions.map(toCheck)),
        JSON.stringify(operations.map(toStep)),
      ],
    ).catch((error: unknown) => {
      if (lostRace(error)) return send();
      throw error;
    });
  const outcome = await send();
  if (typeof outcome === "object") throw newerFormat(outcome.format);
  return outcome;
}
