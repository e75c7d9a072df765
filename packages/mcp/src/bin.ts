#!/usr/bin/env node
import nodeModule from "node:module";

// A fifth of the start is compiling. The cache serves only what is imported after this call.
nodeModule.enableCompileCache?.();
const { main } = await import("./cli/main.ts");

// A reader such as `head` may stop early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

process.exitCode = await main(process.argv.slice(2));
