// The calls that a model made for each job, with our tools and with plain file tools.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Files, findFile } from "./library.ts";

export interface Call {
  tool: string;
  input: object;
}

/** By job: its steps, each the calls that were made together. */
export type Recording = Record<string, Call[][]>;

export function readRecording(name: "our-calls" | "file-calls"): Recording {
  return JSON.parse(readFileSync(join(import.meta.dirname, `${name}.json`), "utf8"));
}

/**
 * A recording holds no passage of the files, and no random id. `{{file 10 90}}` stands for those characters of a
 * file, and `{{2}}` for the third id that the job's results have given.
 */
export function fillIn(input: object, files: Files, ids: readonly string[]): object {
  const fill = (_match: string, name: string, start?: string, end?: string): string =>
    (start === undefined
      ? ids[Number(name)]
      : files.get(findFile(files, name))?.slice(Number(start), Number(end))) ?? "";
  return JSON.parse(JSON.stringify(input), (_key, value) =>
    typeof value === "string" ? value.replace(/\{\{(\S+?)(?: (\d+) (\d+))?\}\}/g, fill) : value,
  );
}

/** The random ids in a result, as a model reads it. */
export function listIds(result: string): string[] {
  return Array.from(result.matchAll(/"(?:proposalId|id)":"(\w+)"/g), ([, id = ""]) => id);
}
