import { type FSWatcher, watch } from "node:fs";
import { AgentDocsError, checkOptions, type Storage } from "@agent-docs/core/adapter";
import { Poller } from "@agent-docs/core/sql";
import { defaultBusyTimeout, retryWhileBusy } from "../busy.ts";
import { CommitLine } from "./commit-line.ts";
import { checkVersion, explainFailure, fileOpener, readValue, type SqliteHandle } from "./handle.ts";
import { migrate } from "./migrate.ts";
import { Reader } from "./reader.ts";
import { rewriteHere, rewriteInWorker } from "./rewrite.ts";
import { Scrubber } from "./scrubber.ts";
import { Writer } from "./writer.ts";

export interface SqliteOptions {
  /**
   * Milliseconds to wait for another connection's lock before failing. 30,000 by default. The event loop stays free,
   * apart from a busy timeout that the host has set on its own handle.
   */
  busyTimeout?: number;
  /**
   * Milliseconds between looks for other processes' commits, while someone is subscribed. 50 by default. The looks
   * slow down after a quiet minute, until any process writes to the file.
   */
  pollInterval?: number;
  /**
   * The largest database, in bytes, whose tables are rewritten after an erasure. Any by default. The erased rows are
   * zeroed and the log is emptied either way; the rewrite removes the stray copies that SQLite makes as it moves rows.
   */
  vacuumLimit?: number;
}

interface Connection {
  handle: SqliteHandle;
  /** The database's full path. Empty if it is in memory. */
  file: string;
  reader: Reader;
  writer: Writer;
  release(): void;
}

/** SQLite's default of 2 MB makes a big commit write its pages to the log again and again. It fills only with use. */
const cacheKilobytes = 32_000;

const ignore = (): void => {};

/** Gives the handle, and the function that lets go of it. */
function opener(source: string | SqliteHandle): () => [SqliteHandle, () => void] {
  if (typeof source === "string" && source !== "") {
    const open = fileOpener(source);
    return () => {
      const handle = open();
      return [handle, () => handle.close()];
    };
  }
  if (typeof source === "object" && typeof source?.prepare === "function" && !("batch" in source))
    return () => [source, ignore];
  throw new AgentDocsError(
    "invalid_input",
    "sqliteStorage needs a file's path, or a node:sqlite, better-sqlite3 or bun:sqlite handle. For Turso, D1 or a Durable Object, import from this package's /libsql, /d1 or /durable-object.",
  );
}

/** Calls `changed` when any process writes to the database's log. Without it, an idle subscriber only hears later. */
function watchLog(file: string, changed: () => void): FSWatcher | undefined {
  try {
    return file ? watch(`${file}-wal`, { persistent: false }, changed).on("error", ignore) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A storage in a SQLite database, which any number of processes on one machine may share.
 * It opens and migrates on first use. A handle stays the host's: `close` leaves it open. It gets
 * `journal_mode = WAL`, `synchronous = FULL`, `fullfsync` and `secure_delete`, and keeps its `user_version`.
 *
 * Commits that arrive in one turn of the event loop share a sync, and each still succeeds or fails alone. Only
 * updates of the indexes skip the sync: a lost one is made again. A file needs SQLite 3.51.3 or later, or the
 * mended 3.50.7 or 3.44.6.
 */
export function sqliteStorage(pathOrHandle: string | SqliteHandle, options: SqliteOptions = {}): Storage {
  checkOptions(options, "sqliteStorage", ["busyTimeout", "pollInterval", "vacuumLimit"]);
  const {
    busyTimeout = defaultBusyTimeout,
    pollInterval = 50,
    vacuumLimit = Number.POSITIVE_INFINITY,
  } = options;
  const open = opener(pathOrHandle);
  let connection: Connection | undefined;
  let logWatcher: FSWatcher | undefined;
  let closed = false;

  function connect(): Connection {
    if (closed) throw new Error("it has been closed");
    if (connection) return connection;
    const [handle, release] = open();
    try {
      const file = String(readValue(handle, "select file from pragma_database_list where name = 'main'"));
      checkVersion(handle, file);
      migrate(handle);
      if (typeof pathOrHandle === "string") handle.exec(`pragma cache_size = -${cacheKilobytes}`);
      const reader = new Reader(handle);
      if (file) scrubber.opened(handle);
      connection = { handle, file, reader, writer: new Writer(handle, reader), release };
      return connection;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Runs `work` as soon as no other connection's lock is in its way, leaving the event loop free meanwhile. */
  const whenFree = <Result>(work: (connection: Connection) => Result | Promise<Result>): Promise<Result> =>
    retryWhileBusy(busyTimeout, () => work(connect())).catch(explainFailure);

  const scrubber = new Scrubber({
    limit: vacuumLimit,
    whenFree: (work) => whenFree(({ handle }) => work(handle)),
    // A host's handle may come from another copy of SQLite, and two copies in one process break each other's locks.
    rewrite: () =>
      whenFree(({ handle, file }) =>
        typeof pathOrHandle === "string" ? rewriteInWorker(handle, file, busyTimeout) : rewriteHere(handle),
      ),
  });

  const line = new CommitLine(async (commits) => {
    if (scrubber.running) await scrubber.running;
    const outcomes = await whenFree(({ writer }) => writer.commit(commits));
    scrubber.committed();
    const erased = outcomes.some(
      (outcome, at) => outcome !== "stale" && commits[at]?.writes.kind === "erasure",
    );
    if (erased && connection?.file) await scrubber.erased();
    return outcomes;
  });

  const poller: Poller = new Poller(
    (userIds) =>
      whenFree(({ reader, file }) => {
        logWatcher ??= watchLog(file, () => poller.expectNews());
        return reader.seqs(userIds);
      }),
    pollInterval,
  );

  return {
    read: (userId, queries) => whenFree(({ reader }) => reader.read(userId, queries)),
    commit(userId, expectedSeq, writes) {
      poller.committed(userId);
      return line.add({ userId, expectedSeq, writes });
    },
    watch: (userId, wake) => poller.watch(userId, wake),
    async close() {
      poller.stop();
      await line.empty();
      await scrubber.finish();
      closed = true;
      logWatcher?.close();
      connection?.release();
      connection = undefined;
    },
  };
}
