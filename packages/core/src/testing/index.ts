// `@agent-docs/core/testing`: the suite that every storage passes.
import type { Storage } from "../storage/contract.ts";
import { commitCases } from "./commits.ts";
import { readCases } from "./reads.ts";
import { workspaceCases } from "./workspace.ts";
import { writeCases } from "./writes.ts";

export interface ConformanceTest {
  name: string;
  /** Rejects, saying what differed, if the storage fails. */
  run(): Promise<void>;
}

/**
 * The tests of the storage contract and of a Workspace on top of it, for any test runner and any runtime.
 * Each call of `open` gives a new connection to one and the same scratch database. Run them one at a time.
 */
export function conformanceTests(open: () => Storage | Promise<Storage>): ConformanceTest[] {
  return Object.entries({ ...readCases, ...writeCases, ...commitCases, ...workspaceCases }).map(
    ([name, check]) => ({
      name,
      async run() {
        const opened: Storage[] = [];
        const connect = async (): Promise<Storage> => {
          const storage = await open();
          opened.push(storage);
          return storage;
        };
        try {
          await check({ storage: await connect(), user: `user-${Math.random()}`, connect });
        } finally {
          for (const storage of opened) await storage.close();
        }
      },
    }),
  );
}
