import { AgentDocsError, type Storage } from "@agent-docs/core/adapter";
import { Poller } from "@agent-docs/core/sql";
import { fileOpener, isBusy, type SqliteHandle } from "./handle.ts";
import { migrate } from "./migrate.ts";
import { Reader } from "./reader.ts";
import { emptyLog, vacuum } from "./scrub.ts";
import { Writer } from "./writer.ts";

export interface SqliteOptions {
  /** Milliseconds to wait for another connection's lock before failing. 30,000 by default. */
  busyTimeout?: number;
  /** Milliseconds between looks for other processes' commits, while anyone is subscribed. 50 by default. */
  pollInterval?: number;
  /**
   * The largest database, in bytes, that is vacuumed after an erasure. 16 MB by default, or 0 if the
   * database also holds the host's tables.
   */
  vacuumLimit?: number;
}

interface Connection {
  handle: SqliteHandle;
  reader: Reader;
  writer: Writer;
}

/** How long an erasure waits for other connections to let go of the log. */
const logPatienceMs = 2000;

const ignore = (): void => {};

/** Of random length, so that the processes that wait for one lock take turns. */
const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 1 + Math.random() * 10));

/** Gives the handle, and the function that lets go of it. */
function opener(source: string | SqliteHandle): () => [SqliteHandle, () => void] {
  if (typeof source === "object" && typeof source?.prepare === "function") return () => [source, ignore];
  if (typeof source !== "string" || source === "") {
    throw new AgentDocsError(
      "invalid_input",
      "sqliteStorage needs a file's path, or a node:sqlite or better-sqlite3 handle.",
    );
  }
  const open = fileOpener(source);
  return () => {
    const handle = open();
    return [handle, () => handle.close()];
  };
}

/**
 * A storage in a SQLite database, which any number of processes on one machine may share.
 * It opens and migrates on first use. A handle stays the host's: `close` leaves it open.
 */
export function sqliteStorage(
  pathOrHandle: string | SqliteHandle,
  { busyTimeout = 30_000, pollInterval = 50, vacuumLimit }: SqliteOptions = {},
): Storage {
  const open = opener(pathOrHandle);
  let connection: (Connection & { release: () => void }) | undefined;
  let closed = false;

  function connect(): Connection {
    if (closed) throw new Error("it has been closed");
    if (connection) return connection;
    const [handle, release] = open();
    try {
      migrate(handle);
      const reader = new Reader(handle);
      connection = { handle, reader, writer: new Writer(handle, reader), release };
      return connection;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Runs `work` as soon as no other connection's lock is in its way, leaving the event loop free meanwhile. */
  async function whenFree<Result>(work: (connection: Connection) => Result): Promise<Result> {
    for (let deadline: number | undefined; ; await pause()) {
      try {
        return work(connect());
      } catch (error) {
        deadline ??= performance.now() + busyTimeout;
        if (!isBusy(error) || performance.now() >= deadline) throw error;
      }
    }
  }

  /** Removes what an erasure left on disk. The commit stands even if this fails, as it does on a full disk. */
  async function scrub(): Promise<void> {
    await whenFree(({ handle }) => vacuum(handle, vacuumLimit)).catch(ignore);
    const deadline = performance.now() + logPatienceMs;
    while (!(await whenFree(({ handle }) => emptyLog(handle))) && performance.now() < deadline) await pause();
  }

  const poller = new Poller((userIds) => whenFree(({ reader }) => reader.seqs(userIds)), pollInterval);

  return {
    read: (userId, queries) => whenFree(({ reader }) => reader.read(userId, queries)),
    async commit(userId, expectedSeq, writes) {
      const outcome = await whenFree(({ writer }) => writer.commit(userId, expectedSeq, writes));
      if (outcome !== "stale" && writes.kind === "erasure") await scrub().catch(ignore);
      return outcome;
    },
    watch: (userId, wake) => poller.watch(userId, wake),
    async close() {
      closed = true;
      poller.stop();
      connection?.release();
      connection = undefined;
    },
  };
}
