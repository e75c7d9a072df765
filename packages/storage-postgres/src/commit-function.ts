// The function that makes a commit on the server. commit.ts writes its arguments.
import { thisCommit } from "@agent-docs/core/adapter";
import {
  columnList,
  onConflictReplace,
  type SqlColumn,
  type SqlTable,
  selectFormat,
  sqlTables,
  startsWith,
  usersTable,
} from "@agent-docs/core/sql";
import { columnFromJson, indexGuards, typeNames } from "./values.ts";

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
 * It gives the user's sequence number, or a word for why it wrote nothing.
 * Writing the user's row first keeps their other commits out, at every isolation level.
 * Every commit is synced, derived ones too: app servers outlive a crash, and remember what they read.
 */
export const createCommitFunction = (): string =>
  `create function agent_docs_commit(
  _schema text, _format integer, _user text, _expected bigint, _rise integer, _checks jsonb, _steps jsonb)
returns text language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $commit$
declare
  _stored integer;
  _seq bigint;
  _stamp bigint;
  _holds boolean;
  _step jsonb;
  _key jsonb;
  _set jsonb;
begin
  if txid_current_if_assigned() is not null then return 'inTransaction'; end if;
  if _schema is not null then perform set_config('search_path', _schema, true); end if;
  _stored := (${selectFormat});
  if _stored <> _format then return 'otherFormat'; end if;
  insert into ${usersTable} as own values (_user, _rise)
    on conflict (user_id) do update set seq = own.seq + _rise returning seq into _seq;
  _holds := _expected is null or _expected = _seq - _rise;
  for _step in select jsonb_array_elements(_checks) loop
    exit when not _holds;
    execute format('select exists (select from %I where user_id = $1 %s %s offset $2) = $3', _step->>0,
      (select string_agg(format('and %I %s %L', btrim(test->>0, '"'),
        substring(test->>1 from '^(?:[<>]?=|is not)$'), test->>2), ' ') from jsonb_array_elements(_step->1) test),
      case when (_step->>4)::boolean then 'and ${indexGuards.join(" and ")}' end)
    into _holds using _user, (_step->>2)::bigint, (_step->>3)::boolean;
  end loop;
  if not _holds then
    update ${usersTable} set seq = seq - _rise where user_id = _user;
    return 'stale';
  end if;
  _stamp := case when _rise = 0 then ${thisCommit} else _seq end;
  if current_setting('synchronous_commit') = 'off' then set local synchronous_commit = on; end if;
  for _step in select jsonb_array_elements(_steps) loop
    _set := _step->3;
    case _step->>0
    ${[...sqlTables.values()].map(tableActions).join("\n    ")}
    end case;
  end loop;
  return _seq;
end $commit$`;
