// The index under heavy input, on a SQLite file: how long each job takes, and how long it keeps the event loop.
// Run it with --max-old-space-size=512. Arguments choose the jobs, by their first word.
import { shortTexts } from "../inputs.ts";
import { report } from "../measure.ts";
import { cleanUp, fill, open } from "../memories.ts";

const docs = open("heavy");
const rows: Record<string, string | number>[] = [];

async function watch(job: string, work: () => Promise<unknown>): Promise<void> {
  const start = performance.now();
  let last = start;
  let longest = 0;
  const tick = (): void => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await work();
  tick();
  clearInterval(timer);
  rows.push({ job, ms: last - start, "longest stall": longest });
}

async function searchAndPurge(name: string, content: string): Promise<void> {
  const { documents, search } = docs.workspace(name);
  const { id } = await documents.create({ title: "Heavy", content: `${content}quince\n` });
  await watch(`${name}: the first search`, async () => {
    if ((await search("quince")).length === 0) throw new Error("The search found nothing.");
  });
  await watch(`${name}: the next`, () => search("quince"));
  await watch(`${name}: purge`, () => documents.purge(id));
}

const lines = (): string[] => shortTexts(240_000).map((text) => text.slice(0, 38));

const jobs: Record<string, () => Promise<void>> = {
  list: () => searchAndPurge("list of 9.9 MB", `- ${lines().join("\n- ")}\n- `),
  paragraphs: () => searchAndPurge("paragraphs, 240,000", `${lines().join("\n\n")}\n\n`),
  letters: () => searchAndPurge("letters, 240,000", "a\n\n".repeat(240_000)),
  async documents() {
    const { documents, search } = docs.workspace("documents");
    const { id: parentId } = await documents.create({ title: "Folder" });
    await Promise.all(
      shortTexts(20_000).map((content) => documents.create({ title: "Note", content, parentId })),
    );
    await watch("documents, 20,000: the first search", () => search("first"));
    await watch("documents, 20,000: purge", () => documents.purge(parentId));
  },
  async memories() {
    const workspace = await fill(docs.workspace("memories", { scope: "all" }), shortTexts(100_000));
    await watch("memories, 100,000: the first search", () => workspace.search("first"));
    await watch("memories, 100,000: erase their scope", () => docs.eraseUser("memories", { scope: "all" }));
  },
};

try {
  const chosen = process.argv.slice(2);
  for (const [name, job] of Object.entries(jobs))
    if (chosen.length === 0 || chosen.includes(name)) await job();
  report("Heavy input", rows);
} finally {
  await cleanUp();
}
