import { defineConfig } from "vitest/config";
import { base } from "./vitest.config.ts";

/** The slow tests that kill processes, fill disks and restart servers. */
export default defineConfig({
  ...base,
  test: { ...base.test, include: ["test/faults/*.faults.ts"], testTimeout: 900_000, fileParallelism: false },
});
