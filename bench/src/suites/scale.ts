// How editing grows on SQLite: each job at full size against a tenth of it, where 10 is linear. Then the largest
// document that the default limits allow, in a process with a 512 MB heap.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createAgentDocs, type Edit } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Scratch } from "../../../test/support/databases.ts";
import { markdownDocument, paragraph, pick, seeded, sentence } from "../inputs.ts";
import { measure, report } from "../measure.ts";
import { timeOf } from "../time-of.ts";

type Job = (round: number) => Promise<unknown>;

const scratch = new Scratch();
const docs = createAgentDocs({ storage: sqliteStorage(scratch.path()) });
const { documents, history, proposals } = docs.workspace("bench");
const random = seeded(3);
const lines = (count: number, line: () => string): string =>
  `${Array.from({ length: count }, line).join("\n")}\n`;
const shapes = {
  list: { line: () => `- ${sentence(random, 6)}`, head: "" },
  table: {
    line: () => `| ${sentence(random, 2)} | ${sentence(random, 4)} |`,
    head: "| Name | Note |\n| --- | --- |\n",
  },
  paragraphs: { line: () => `${paragraph(random)}\n`, head: "" },
};
type Shape = (typeof shapes)[keyof typeof shapes];

const create = async (content: string): Promise<string> =>
  (await documents.create({ title: "Notes", content })).id;
const textOf = ({ head, line }: Shape, count: number): string => head + lines(count, line);

/** A job that makes `editCount` edits in one batch, spread over a document of `count` items, rows or paragraphs. */
async function batch(shape: Shape, count: number, editCount: number, proposed = false): Promise<Job> {
  const id = await create(textOf(shape, count));
  const nodes = (await documents.nodes(id)).flatMap((node) => node.children ?? node);
  const ids = Array.from(
    { length: editCount },
    (_, index) => nodes[Math.floor(((index + 0.5) * count) / editCount)]?.id ?? 0,
  );
  return async () => {
    const edits = ids.map(
      (ref, index): Edit => ({ op: index % 4 === 3 ? "insertAfter" : "update", ref, content: shape.line() }),
    );
    return proposed ? proposals.accept((await proposals.create(id, edits)).id) : documents.edit(id, edits);
  };
}

async function newBody(shape: Shape, count: number): Promise<Job> {
  const id = await create(textOf(shape, count));
  const bodies = [textOf(shape, count), textOf(shape, count)];
  return (round) => documents.update(id, { content: bodies[round % 2] });
}

async function growth(): Promise<void> {
  const rows: Record<string, string | number>[] = [];
  const add = (job: string, { tenth, full }: { tenth: number; full: number }): void =>
    void rows.push({ job, tenth, full, "full / tenth": full / tenth });
  const compare = async (job: string, make: (scale: number) => Job | Promise<Job>): Promise<void> =>
    add(
      job,
      await measure({ tenth: await make(1), full: await make(10) }, { rounds: 9, seconds: 2, warmup: 2 }),
    );

  for (const [name, shape] of Object.entries(shapes)) {
    const what = name === "paragraphs" ? "10,000 paragraphs" : `a ${name} of 10,000`;
    await compare(`Import ${what}`, (scale) => {
      const content = textOf(shape, 1000 * scale);
      return () => create(content);
    });
    await compare(`One edit in ${what}`, (scale) => batch(shape, 1000 * scale, 1));
    await compare(`1,000 edits in ${what}`, (scale) => batch(shape, 1000 * scale, 100 * scale));
    await compare(`The same, proposed and accepted`, (scale) =>
      batch(shape, 1000 * scale, 100 * scale, true),
    );
    await compare(`A wholly new body for ${what}`, (scale) => newBody(shape, 1000 * scale));
  }

  /** A document, and a function that writes a version of it and adds up the time. */
  const versioned = async (): Promise<{ id: string; time: number; write: () => Promise<void> }> => {
    const id = await create(markdownDocument(20_000));
    const ids = (await documents.nodes(id)).filter(({ type }) => type === "paragraph").map((node) => node.id);
    const write = async (): Promise<void> => {
      const edit: Edit = { op: "update", ref: pick(random, ids), content: paragraph(random) };
      document.time += await timeOf(() => documents.edit(id, [edit]));
    };
    const document = { id, time: 0, write };
    return document;
  };
  const [long, short] = [await versioned(), await versioned()];
  for (let version = 2; version <= 10_000; version++) {
    await long.write();
    if (version % 10 === 0) await short.write();
  }
  add("Write 10,000 versions", { tenth: short.time, full: long.time });
  const idAt = (scale: number): string => (scale === 1 ? short : long).id;
  await compare("Get an early one of them", (scale) => (round) => history.get(idAt(scale), 1 + round));
  await compare("Diff the first and the last", (scale) => () => history.diff(idAt(scale), 1, 1000 * scale));
  await compare("List the newest", (scale) => () => history.list(idAt(scale)));
  report("Ten times the size", rows);
}

async function largest(): Promise<void> {
  const content = markdownDocument(10_400_000);
  let id = "";
  const times: Record<string, number> = {};
  const steps: Record<string, () => Promise<unknown>> = {
    import: async () => {
      id = await create(content);
    },
    edit: () => documents.edit(id, [{ op: "update", ref: "@end", content: "The last word." }]),
    replaceText: () => documents.edit(id, [{ op: "replaceText", find: "The last word", content: "Another" }]),
    read: () => documents.get(id),
    "new body": () => documents.update(id, { content: `${content}\nOne more.\n` }),
    revert: () => history.revert(id, 1),
  };
  for (const [name, step] of Object.entries(steps)) times[name] = await timeOf(step);
  assert((await documents.get(id)).content === content);
  report("A 10 MB document in a 512 MB heap", [
    { ...times, "peak resident MB": process.resourceUsage().maxRSS / 1024 },
  ]);
}

try {
  if (process.argv[2] === "largest") await largest();
  else {
    await growth();
    const flags = [...process.execArgv, "--max-old-space-size=512"];
    if (
      spawnSync(process.execPath, [...flags, import.meta.filename, "largest"], { stdio: "inherit" })
        .status !== 0
    )
      process.exitCode = 1;
  }
} finally {
  await docs.close();
  await scratch.close();
}
