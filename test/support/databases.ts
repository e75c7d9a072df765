import { randomUUID } from "node:crypto";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { run } from "./scripts.ts";

/** Gathers what a test opens. `close` releases it, last first. */
export class Scratch {
  readonly #cleanups: (() => unknown)[] = [];

  defer(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  /** A new folder, which a server that runs as another user may enter too. */
  folder(): string {
    const folder = mkdtempSync(join(tmpdir(), "agent-docs-"));
    this.defer(() => rmSync(folder, { recursive: true, force: true }));
    chmodSync(folder, 0o755);
    return folder;
  }

  /** A path in a new folder. */
  path(name = "agent.db"): string {
    return join(this.folder(), name);
  }

  pool(connectionString: string, config: pg.PoolConfig = {}): pg.Pool {
    const pool = new pg.Pool({ connectionString, ...config });
    this.defer(() => pool.end());
    return pool;
  }

  /** The URL of a new, empty schema on the server at `serverUrl`. `settings` are for each of its sessions. */
  async schema(serverUrl: string, settings = ""): Promise<string> {
    const name = `scratch_${randomUUID().replaceAll("-", "")}`;
    const pool = this.pool(serverUrl);
    await pool.query(`create schema ${name}`);
    this.defer(() => pool.query(`drop schema ${name} cascade`));
    const url = new URL(serverUrl);
    url.searchParams.set("options", `-c search_path=${name} ${settings}`);
    return url.href;
  }

  /** A Postgres cluster of its own. `crash` stops it abruptly and starts it again. `bin` is the folder of its programs. */
  async cluster(
    folder: string = this.folder(),
    bin = process.env.PG_BIN,
  ): Promise<{ url: string; crash(): Promise<string> }> {
    const script = join(import.meta.dirname, "../../scripts/postgres.sh");
    const control = (action: string): Promise<string> =>
      run(script, [action], { env: { ...process.env, PG_DIR: folder, PG_BIN: bin } });
    this.defer(() => control("stop"));
    return { url: (await control("start")).trim(), crash: () => control("crash") };
  }

  async close(): Promise<void> {
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
  }
}
