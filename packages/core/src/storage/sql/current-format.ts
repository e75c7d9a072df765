import { storageFormat } from "../tables.ts";
import { newerFormat } from "./schema.ts";

/** How a remote database is brought to this release's format. */
export interface Migrator {
  /** Whether a call failed, with no effect, because the tables are missing or in another format. */
  isOtherFormat(error: unknown): boolean;
  /** 0 for an empty database. */
  readFormat(): Promise<number>;
  /** One transaction. It may fail if another server migrates first. */
  migrateFrom(format: number): Promise<unknown>;
}

async function migrate({ readFormat, migrateFrom }: Migrator): Promise<void> {
  const format = await readFormat();
  if (format > storageFormat) throw newerFormat(format);
  if (format === storageFormat) return;
  await migrateFrom(format).catch(async (error: unknown) => {
    if ((await readFormat()) !== storageFormat) throw error;
  });
}

/**
 * Makes a call, and migrates only if it meets another format, so a new instance costs no round trip. Calls share
 * no promise, which on Cloudflare Workers would never settle once the request that made it had ended.
 */
export async function inCurrentFormat<Result>(
  migrator: Migrator,
  call: () => Promise<Result>,
): Promise<Result> {
  try {
    return await call();
  } catch (error) {
    if (!migrator.isOtherFormat(error)) throw error;
    await migrate(migrator);
    return call();
  }
}
