import { defineConfig } from "vitest/config";
import { base } from "./vitest.config.ts";

/** The example app, driven in Chromium. */
export default defineConfig({ ...base, test: { ...base.test, include: ["examples/web/test/*.test.ts"] } });
