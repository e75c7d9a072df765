import { createAgentDocs, type Workspace } from "@agent-docs/core";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import type { Scratch } from "../../support/databases.ts";

/** A workspace in the database at `target`, which is a Postgres URL or a SQLite path. */
export function connect(scratch: Scratch, target: string, userId = "user"): Workspace {
  const storage = target.startsWith("postgres")
    ? postgresStorage(scratch.pool(target))
    : sqliteStorage(target);
  const docs = createAgentDocs({ storage });
  scratch.defer(() => docs.close());
  return docs.workspace(userId);
}
