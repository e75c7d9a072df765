// The same calls for every storage. This imports nothing of Node's, so it also runs in a browser.
import { createAgentDocs, type Storage } from "@agent-docs/core";
import { markdownDocument, paragraph, pick, seeded, sentence, shortTexts } from "./inputs.ts";
import { measure } from "./measure.ts";

/** A type rather than an interface, so that it is a row for `report`. */
export type Timing = { call: string; sizes: string; small: number; large: number; "large / small": number };

type Calls = Record<string, (round: number) => Promise<unknown>>;

const folderSize = 100;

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

/** Folders of 100 notes each. Every document has the tag "all", and ten have "few". */
async function manyDocuments(storage: Storage, count: number): Promise<Calls> {
  const { documents, activity, search } = createAgentDocs({ storage }).workspace(`documents-${count}`);
  const inputs = shortTexts(count).map((content, at) => ({
    id: `note-${at}`,
    parentId: at % folderSize === 0 ? null : `note-${at - (at % folderSize)}`,
    title: content.slice(0, 30),
    content,
    tags: at < 10 ? ["all", "few"] : ["all"],
  }));
  for (let start = 0; start < count; start += 1000)
    await documents.createAll(inputs.slice(start, start + 1000));
  // Or else the index would be built while the calls are timed.
  await search("walrus");
  return {
    list: () => documents.list(),
    "list, the last page": () => documents.list({ page: Math.ceil(count / 20), pageSize: 20 }),
    "list, by a tag that few have": () => documents.list({ tag: "few" }),
    "list, by a tag that all have": () => documents.list({ tag: "all" }),
    "list, by keyword": () => documents.list({ keyword: "walrus" }),
    "tree, one folder": () => documents.tree({ parentId: "note-0", depth: 1 }),
    "tree, the roots": () => documents.tree({ depth: 1 }),
    "tree, whole": () => documents.tree(),
    "activity.list": () => activity.list(),
    create: () => documents.create({ title: "New", parentId: `note-${folderSize}` }),
  };
}

async function manyMemories(storage: Storage, count: number): Promise<Calls> {
  const workspace = createAgentDocs({ storage }).workspace(`memories-${count}`);
  await workspace.memory.rememberAll(shortTexts(count).map((content) => ({ content })));
  const query = (round: number): string => sentence(seeded(1000 + round), 6);
  return {
    search: (round) => workspace.search(query(round)),
    context: (round) => workspace.memory.context({ query: query(round) }),
  };
}

/** The median milliseconds of each call at one size and at ten times it, on an empty storage. */
export async function measureStorage(storage: Storage, mostDocuments = 20_000): Promise<Timing[]> {
  const timings: Timing[] = [];
  for (const [unit, prepare, size] of [
    ["bytes", longDocument, 1_000_000],
    ["memories", manyMemories, 10_000],
    ["documents", manyDocuments, mostDocuments],
  ] as const) {
    const pair = [size / 10, size] as const;
    const [smallCalls, largeCalls] = [await prepare(storage, pair[0]), await prepare(storage, pair[1])];
    const label = `${pair.map((size) => size.toLocaleString("en")).join(" / ")} ${unit}`;
    for (const [call, onSmall] of Object.entries(smallCalls)) {
      const contenders = { small: onSmall, large: largeCalls[call] as typeof onSmall };
      // The first calls on a long list count it, and store the count for those that follow.
      const { small, large } = await measure(contenders, { seconds: 0.3, warmup: 5 });
      timings.push({ call, sizes: label, small, large, "large / small": large / small });
    }
  }
  return timings;
}
