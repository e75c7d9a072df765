import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

function found(value: string | undefined, missing: string): string | undefined {
  if (value) return value;
  if (process.env.REQUIRE_SERVICES === "1") throw new Error(`REQUIRE_SERVICES is set, and ${missing}.`);
  console.warn(`Skipping some tests: ${missing}.`);
  return undefined;
}

/** The URL of a real Postgres server, or undefined after saying that its tests are skipped. */
export function postgresUrl(): string | undefined {
  return found(process.env.PG_URL, "there is no Postgres server (set PG_URL)");
}

/** The path of Chromium, or undefined after saying that its tests are skipped. */
export function chromiumPath(): string | undefined {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  return found(
    process.env.CHROMIUM_PATH ?? onPath,
    "Chromium was not found (put it on PATH, or set CHROMIUM_PATH)",
  );
}
