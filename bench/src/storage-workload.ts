// The same calls for every storage. This imports nothing of Node's, so it also runs in a browser.
import { createAgentDocs, inMemoryStorage, type Storage, type Workspace } from "@agent-docs/core";
import { markdownDocument, paragraph, pick, seeded, sentence, shortTexts } from "./inputs.ts";
import { measure } from "./measure.ts";

/** A type rather than an interface, so that it is a row for `report`. */
export type Timing = { call: string; sizes: string; small: number; large: number; "large / small": number };

/** The smaller of each pair of sizes. The larger is ten times it. */
export interface Sizes {
  bytes: number;
  documents: number;
  memories: number;
}

type Calls = Record<string, (round: number) => Promise<unknown>>;

const importBatch = 5000;

/** Imports one document or memory for each text, which is far quicker than a commit for each. */
async function fill(workspace: Workspace, type: "document" | "memory", texts: string[]): Promise<void> {
  const source = createAgentDocs({ storage: inMemoryStorage() }).workspace("source");
  await source.documents.create({ type, title: "Model", content: "One paragraph." });
  const data = await source.export();
  for (let start = 0; start < texts.length; start += importBatch) {
    const documents = texts.slice(start, start + importBatch).flatMap((content, at) =>
      data.documents.map((model) => ({
        ...model,
        id: `${type}-${start + at}`,
        title: content.slice(0, 30),
        content,
        order: at,
        arrival: at,
      })),
    );
    await workspace.import({ ...data, documents });
  }
}

/** Answers each count with 0 instead of asking the storage, so that a page can be timed apart from its count. */
function withoutCounts(storage: Storage): Storage {
  return {
    ...storage,
    async read(userId, queries) {
      const asked = queries.filter((query) => !("count" in query));
      const { seq, results } = await storage.read(userId, asked);
      return { seq, results: queries.map((query) => results[asked.indexOf(query)] ?? [{ count: 0 }]) };
    },
  };
}

async function longDocument(storage: Storage, bytes: number): Promise<Calls> {
  const { documents } = createAgentDocs({ storage }).workspace(`bytes-${bytes}`);
  const { id } = await documents.create({ title: "Notes", content: markdownDocument(bytes) });
  const paragraphs = (await documents.nodes(id)).filter((node) => node.type === "paragraph");
  const random = seeded(2);
  const ref = (): string => String(pick(random, paragraphs).id);
  return {
    edit: () => documents.edit(id, [{ op: "update", ref: ref(), content: paragraph(random) }]),
    "read, 8,000 characters": () => documents.read(id, { from: ref(), maxLength: 8000 }),
    "read, whole": () => documents.get(id),
  };
}

async function manyDocuments(storage: Storage, count: number): Promise<Calls> {
  const userId = `documents-${count}`;
  const workspace = createAgentDocs({ storage }).workspace(userId);
  await fill(workspace, "document", shortTexts(count));
  const uncounted = createAgentDocs({ storage: withoutCounts(storage) }).workspace(userId);
  if ((await uncounted.documents.list()).items.length === 0) throw new Error("The page came back empty.");
  return {
    "list, apart from its count": () => uncounted.documents.list(),
    list: () => workspace.documents.list(),
    tree: () => workspace.documents.tree(),
  };
}

async function manyMemories(storage: Storage, count: number): Promise<Calls> {
  const workspace = createAgentDocs({ storage }).workspace(`memories-${count}`);
  await fill(workspace, "memory", shortTexts(count));
  const query = (round: number): string => sentence(seeded(1000 + round), 6);
  return {
    search: (round) => workspace.search(query(round)),
    context: (round) => workspace.memory.context({ query: query(round) }),
  };
}

/** The median milliseconds of each call at two sizes, on an empty storage. */
export async function measureStorage(
  storage: Storage,
  sizes: Sizes = { bytes: 100_000, documents: 10_000, memories: 1000 },
): Promise<Timing[]> {
  const timings: Timing[] = [];
  for (const [unit, prepare] of [
    ["bytes", longDocument],
    ["memories", manyMemories],
    ["documents", manyDocuments],
  ] as const) {
    const pair = [sizes[unit], sizes[unit] * 10] as const;
    const [smallCalls, largeCalls] = [await prepare(storage, pair[0]), await prepare(storage, pair[1])];
    const label = `${pair.map((size) => size.toLocaleString("en")).join(" / ")} ${unit}`;
    for (const [call, onSmall] of Object.entries(smallCalls)) {
      const contenders = { small: onSmall, large: largeCalls[call] as typeof onSmall };
      const { small, large } = await measure(contenders, { seconds: 0.7, warmup: 1 });
      timings.push({ call, sizes: label, small, large, "large / small": large / small });
    }
  }
  return timings;
}
