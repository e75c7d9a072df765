interface Queryable {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}

interface ErrorSource {
  on(event: "error", listener: () => void): unknown;
}

/** The part of a `pg` Pool, or of a PGlite, that the storage uses. */
export type PostgresClient = Queryable & Partial<ErrorSource>;

interface Pool extends Queryable {
  idleCount: number;
  options: { idleTimeoutMillis?: number };
  connect(): Promise<Queryable & ErrorSource & { release(destroy: boolean): void }>;
}

const isPool = (client: Queryable): client is Pool => "idleCount" in client && "connect" in client;

const ignore = (): void => {};
const guarded = new WeakSet<PostgresClient>();

/** A pool emits `error` when an idle connection drops, and Node ends a process in which nobody listens. */
export function surviveIdleErrors(client: PostgresClient): void {
  if (!guarded.has(client)) client.on?.("error", ignore);
  guarded.add(client);
}

/** Runs a statement that gives one JSON text as `json`. Text is out of reach of the host's type parsers. */
export async function queryJson<Result>(
  client: Queryable,
  sql: string,
  values: unknown[] = [],
): Promise<Result> {
  const { rows } = await client.query(sql, values);
  return JSON.parse((rows[0] as { json: string }).json);
}

/**
 * For queries on a timer, which would keep a pool's last connection from ever timing out, and so keep a
 * finished script alive. Now and then it closes the connection that it used, as the timeout would have.
 */
export function inBackground(client: PostgresClient): Queryable {
  if (!isPool(client)) return client;
  let closedAt = performance.now();
  return {
    async query(text, values) {
      const lifetime = client.options.idleTimeoutMillis || Number.POSITIVE_INFINITY;
      if (performance.now() - closedAt < lifetime) return client.query(text, values);
      closedAt = performance.now();
      const connection = await client.connect();
      connection.on("error", ignore);
      return connection.query(text, values).finally(() => connection.release(true));
    },
  };
}

/** Whether the server rolled the statement back in favour of a concurrent one, as stricter isolation levels do. */
export function lostRace(error: unknown): boolean {
  const serializationFailure = "40001";
  return (error as { code?: string } | null)?.code === serializationFailure;
}
