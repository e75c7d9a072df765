import { storageFormat, type Write, type Writes } from "@agent-docs/core/adapter";
import {
  columnList,
  named,
  newerFormat,
  onConflictReplace,
  type SqlTable,
  selectFormat,
  sqlTables,
  startsWith,
  usersTable,
} from "@agent-docs/core/sql";
import { lostRace, type PostgresClient, queryJson } from "./client.ts";
import { columnFromJson, typeNames, valueToJson } from "./values.ts";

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

function putAction(table: SqlTable): string {
  const columns = [...table.columns.values()];
  const values = columns.map((column, at) => columnFromJson(column, `_row->>${at}`));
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
    const value = columnFromJson(column, `_set->>'${column.field}'`);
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
 * It gives "committed", "stale", or the database's format if that is newer than the caller's.
 * Every commit is synced: after a crash, a lost one would let a sequence number stand for two states.
 */
export const createCommitFunction = (): string =>
  `create or replace function agent_docs_commit(_format integer, _user text, _seq bigint, _steps jsonb) returns json
language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $commit$
declare
  _stored integer := (${selectFormat});
  _step jsonb;
  _key jsonb;
  _set jsonb;
begin
  if _stored > _format then return to_json(_stored); end if;
  if _seq = 0 then
    insert into ${usersTable} values (_user, 1) on conflict do nothing;
  else
    update ${usersTable} set seq = seq + 1 where user_id = _user and seq = _seq;
  end if;
  if not found then return '"stale"'; end if;
  if current_setting('synchronous_commit') = 'off' then set local synchronous_commit = on; end if;
  for _step in select jsonb_array_elements(_steps) loop
    _set := _step->3;
    case _step->>0
    ${[...sqlTables.values()].map(tableActions).join("\n    ")}
    end case;
  end loop;
  return '"committed"';
end $commit$`;

/** Never sent twice. If the connection drops, the commit may have landed, so the error goes to the caller. */
export async function commit(
  client: PostgresClient,
  userId: string,
  expectedSeq: number,
  { operations }: Writes,
): Promise<"committed" | "stale"> {
  const outcome = await queryJson<"committed" | "stale" | number>(
    client,
    "select agent_docs_commit($1, $2, $3, $4::text::jsonb)::text as json",
    [storageFormat, userId, expectedSeq, JSON.stringify(operations.map(toStep))],
  ).catch((error: unknown) => {
    if (lostRace(error)) return "stale" as const;
    throw error;
  });
  if (typeof outcome === "number") throw newerFormat(outcome);
  return outcome;
}
