import { join } from "node:path";
import { createAgentDocs } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { onTestFinished } from "vitest";
import { folderWith } from "../../../folder/test/support/files.ts";

/** A new database, its workspace, and the arguments with which Node runs the command on it. */
export function commandSetup() {
  const db = join(folderWith(), "agent.db");
  const docs = createAgentDocs({ storage: sqliteStorage(db) });
  onTestFinished(() => docs.close());
  const bin = join(import.meta.dirname, "../../src/bin.ts");
  return {
    db,
    docs,
    workspace: docs.workspace("local"),
    args: ["--conditions=@agent-docs/source", bin, "--db", db],
  };
}
