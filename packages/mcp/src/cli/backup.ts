// The whole workspace as one file, with one JSON record on each line, so that neither side holds it all.
import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ExportRecord } from "@agent-docs/core";
import { type Command, exitCodes } from "./command.ts";

export const backup: Command = {
  summary: 'Write all of the workspace, with memories and history, to a file ("-" for standard output)',
  argument: "FILE",
  flags: { overwrite: { help: "Replace the file if it is there" } },
  async run({ argument: file, has, open }) {
    const records = open().exportRecords();
    async function* lines(): AsyncGenerator<string> {
      for await (const record of records) yield `${JSON.stringify(record)}\n`;
    }
    if (file === "-") await pipeline(lines, process.stdout);
    else if (existsSync(file) && !has("overwrite"))
      throw new Error(`${file} is already there. Pass --overwrite to replace it.`);
    else {
      // An earlier backup stays whole until this one is.
      const draft = `${file}.${randomUUID()}.tmp`;
      await pipeline(lines, createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true }))
        .then(() => rename(draft, file))
        .finally(() => rm(draft, { force: true }));
    }
    return exitCodes.done;
  },
};

export const restore: Command = {
  summary: 'Add a backup to the workspace, all or none ("-" for standard input)',
  argument: "FILE",
  flags: {},
  async run({ argument: file, open: openWorkspace }) {
    // A mistyped file should not leave a new database behind.
    const input = file === "-" ? process.stdin : (await open(file)).createReadStream();
    const workspace = openWorkspace({ create: true });
    const lines = readLines(input);
    const { value: first = "" } = await lines.next();
    async function* records(): AsyncGenerator<ExportRecord> {
      let number = 1;
      yield parse(first, "Record 1");
      for await (const line of lines) yield parse(line, `Record ${++number}`);
    }
    // Any other file is the one JSON value that `workspace.export()` gives.
    async function readWhole(): Promise<string> {
      let text = first;
      for await (const line of lines) text += line;
      return text;
    }
    const { documents } = await (/^\s*\{\s*"type"\s*:\s*"start"/.test(first)
      ? workspace.importRecords(records())
      : workspace.import(parse(await readWhole(), "The file")));
    console.log(`${documents} documents and memories restored.`);
    return exitCodes.done;
  },
};

async function* readLines(input: Readable): AsyncGenerator<string, undefined> {
  let pieces: string[] = [];
  for await (const chunk of input.setEncoding("utf8")) {
    const [head = "", ...rest] = (chunk as string).split("\n");
    pieces.push(head);
    for (const piece of rest) {
      const line = pieces.join("").trim();
      if (line) yield line;
      pieces = [piece];
    }
  }
  const last = pieces.join("").trim();
  if (last) yield last;
}

function parse<Value>(text: string, what: string): Value {
  try {
    return JSON.parse(text) as Value;
  } catch {
    throw new Error(`${what} is not valid JSON. The backup is cut short, or is not one.`);
  }
}
