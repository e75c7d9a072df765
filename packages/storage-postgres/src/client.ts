import { AgentDocsError } from "@agent-docs/core/adapter";

/** A `pg` Pool or Client, a PGlite, or Neon's Pool or `neon(url)`. */
interface Queryable {
  query(text: string, values?: unknown[]): PromiseLike<{ rows: unknown[] } | unknown[]>;
}

/** The `sql` of postgres.js or of Bun. */
interface TaggedTemplate {
  unsafe(text: string, values: never[], options: { prepare: boolean }): PromiseLike<unknown[]>;
}

/** The part of a driver's client that the storage uses. */
export type PostgresClient = Queryable | TaggedTemplate;

/**
 * Runs one statement, and gives the text in each row's one column. Only texts, numbers and nulls go in, and only
 * text comes out, which every driver treats alike whatever type parsers the host has set.
 */
export type RunSql = (sql: string, values?: (string | number | Uint8Array | null)[]) => Promise<string[]>;

interface ErrorSource {
  on(event: "error", listener: () => void): unknown;
}

interface Pool extends Queryable {
  idleCount: number;
  options: { idleTimeoutMillis?: number };
  connect(): Promise<Queryable & ErrorSource & { release(destroy: boolean): void }>;
}

const isPool = (client: PostgresClient): client is Pool => "idleCount" in client && "connect" in client;

/** A `pg` Pool sends bytes as they are. Other drivers spell them in hexadecimal, as Neon's Pool does when it uses HTTP. */
export const takesBytes = (client: PostgresClient): boolean =>
  isPool(client) && !("hasFetchUnsupportedListeners" in client);

const ignore = (): void => {};
const guarded = new WeakSet<PostgresClient>();

export function checkClient(client: PostgresClient): void {
  const { query, unsafe } = (client ?? {}) as Partial<Queryable & TaggedTemplate>;
  if (typeof (query ?? unsafe) === "function") return;
  throw new AgentDocsError(
    "invalid_input",
    "postgresStorage needs a pg Pool, a PGlite, postgres(url) or neon(url), as in postgresStorage(new Pool({ connectionString })). From an ORM, pass the driver's client underneath.",
  );
}

/** A pool emits `error` when an idle connection drops, and Node ends a process in which nobody listens. */
export function surviveIdleErrors(client: PostgresClient): void {
  if (!guarded.has(client)) (client as Partial<ErrorSource>).on?.("error", ignore);
  guarded.add(client);
}

export const openTransaction = (): AgentDocsError =>
  new AgentDocsError(
    "storage_failed",
    "The Postgres client is within a transaction of yours, whose rollback could undo a write. Nothing was written. Pass the pool, or call again after the transaction ends.",
  );

/** `savepoint` marks a transaction of postgres.js, and `rollback` one of PGlite. */
function inTransaction(client: PostgresClient & { getTransactionStatus?(): string | null }): boolean {
  return "savepoint" in client || "rollback" in client || (client.getTransactionStatus?.() ?? "I") !== "I";
}

export function sqlRunner(client: PostgresClient): RunSql {
  return async (sql, values = []) => {
    if (inTransaction(client)) throw openTransaction();
    // Unprepared, postgres.js takes a second round trip to ask for the types of the values.
    const result = await ("query" in client
      ? client.query(sql, values)
      : client.unsafe(sql, values as never[], { prepare: true }));
    return (Array.isArray(result) ? result : result.rows).map((row) => Object.values(row as object)[0]);
  };
}

/**
 * For queries on a timer, which would keep a pool's last connection from ever timing out, and so keep a
 * finished script alive. Now and then it closes the connection that it used, as the timeout would have.
 */
export function inBackground(client: PostgresClient): PostgresClient {
  if (!isPool(client)) return client;
  let closedAt = performance.now();
  return {
    async query(text: string, values?: unknown[]) {
      const lifetime = client.options.idleTimeoutMillis || Number.POSITIVE_INFINITY;
      if (performance.now() - closedAt < lifetime) return client.query(text, values);
      closedAt = performance.now();
      const connection = await client.connect();
      connection.on("error", ignore);
      try {
        return await connection.query(text, values);
      } finally {
        connection.release(true);
      }
    },
  };
}
