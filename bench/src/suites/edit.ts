// Importing, reading and editing on SQLite, against editors that store their document as JSON. Both sides sync each
// write to the disk; only ours keeps history.
import assert from "node:assert/strict";
import { createAgentDocs } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Scratch } from "../../../test/support/databases.ts";
import { markdownDocument, paragraph, seeded } from "../inputs.ts";
import { measure, median, report } from "../measure.ts";
import { editorStore, editors } from "../peers/editors.ts";
import { timeOf } from "../time-of.ts";

type Times = Record<string, number>;
type Edits = Record<string, (round: number) => Promise<void>>;
type Row = Record<string, string | number>;

const us = "Agent Docs";
/** The least that any durable write costs on this disk. */
const floor = "one tiny row";
const sizes = [
  { name: "5 KB", bytes: 5_000 },
  { name: "100 KB", bytes: 100_000 },
  { name: "1 MB", bytes: 1_000_000 },
];

/**
 * Times every contender, and then ours in turns with the fastest peer alone: a slow one empties the processor's caches
 * for whichever comes after it. One that takes over a second is timed only once.
 */
async function race(contenders: Record<string, (round: number) => unknown>, rounds: number): Promise<Times> {
  const first: Times = {};
  for (const [name, run] of Object.entries(contenders)) first[name] = await timeOf(() => run(0));
  const only = (keep: (name: string) => boolean): typeof contenders =>
    Object.fromEntries(Object.entries(contenders).filter(([name]) => name === us || keep(name)));
  const survey = await measure(
    only((name) => (first[name] as number) < 1000),
    { rounds, seconds: 1, warmup: 1 },
  );
  const peerTimes = Object.entries(survey).filter(([name]) => name !== us && name !== floor);
  const fastest = peerTimes.sort(([, one], [, other]) => one - other)[0]?.[0];
  return {
    ...first,
    ...survey,
    ...(await measure(
      only((name) => name === fastest || name === floor),
      { rounds },
    )),
  };
}

function toRow(size: string, times: Times): Row {
  const { [us]: ours = Number.NaN, [floor]: _floor, ...peers } = times;
  return {
    size,
    ...times,
    "fastest peer / ours": Math.min(...Object.values(peers)) / ours,
  };
}

const scratch = new Scratch();
const docs = createAgentDocs({ storage: sqliteStorage(scratch.path()) });
const imported = createAgentDocs({ storage: sqliteStorage(scratch.path(), { vacuumLimit: 0 }) });
const peers = Object.entries(editors).map(([name, make]) => ({
  name,
  store: editorStore(make(), scratch.path()),
  id: 0,
  position: 0,
}));
const ofPeers = (
  run: (peer: (typeof peers)[number], round: number) => unknown,
): Record<string, (round: number) => unknown> =>
  Object.fromEntries(peers.map((peer) => [peer.name, (round: number) => run(peer, round)]));
const random = seeded(7);
const texts = Array.from({ length: 1009 }, () => paragraph(random));
let written = 0;
const nextText = (): string => texts[written++ % texts.length] as string;

/** A document of our own, and a function that overwrites its paragraphs in turn, all over it, through their full refs. */
async function editable(
  userId: string,
  content: string,
): Promise<{ id: string; edit: (text: string) => Promise<void> }> {
  const { documents } = docs.workspace(userId);
  const { id } = await documents.create({ title: "Notes", content });
  const refs = (await documents.nodes(id)).filter(({ type }) => type === "paragraph").map(({ ref }) => ref);
  let edits = 0;
  const edit = async (text: string): Promise<void> => {
    const index = (edits++ * 7919) % refs.length;
    const { changes } = await documents.edit(id, [
      { op: "update", ref: refs[index] as string, content: text },
    ]);
    refs[index] = changes[0]?.refs[0] ?? (refs[index] as string);
  };
  return { id, edit };
}

try {
  const [imports, reads, edits, searches]: [Row[], Row[], Row[], Row[]] = [[], [], [], []];
  const [inBurst, apart]: [Edits, Edits] = [{}, {}];
  // A server is warm. So that the first size is not timed while the code compiles, each side first works for a while.
  const warm = await editable("warm", markdownDocument(20_000, 9));
  for (let round = 0; round < 1500; round++) await warm.edit(nextText());
  for (const { store } of peers) {
    const id = await store.create(markdownDocument(5_000, 9));
    const position = store.middleParagraph(id);
    for (let round = 0; round < 300; round++) store.edit(id, position, nextText());
  }

  for (const { name: size, bytes } of sizes) {
    const content = markdownDocument(bytes);
    const importing = {
      [us]: () => imported.workspace("imports").documents.create({ title: "Notes", content }),
      ...ofPeers(async (peer) => {
        peer.id = await peer.store.create(content);
      }),
    };
    imports.push(toRow(size, await race(importing, 100)));
    // Otherwise the copies would be indexed while the rest is timed.
    await imported.eraseUser("imports");

    const { documents, search } = docs.workspace(size);
    const { id, edit } = await editable(size, content);
    const afterImport = await timeOf(() => search("notes"));
    assert.equal((await documents.get(id)).content, content);
    reads.push(
      toRow(
        size,
        await race({ [us]: () => documents.get(id), ...ofPeers((peer) => peer.store.read(peer.id)) }, 100),
      ),
    );

    for (const peer of peers) peer.position = peer.store.middleParagraph(peer.id);
    inBurst[size] = () => edit(nextText());
    // A user's last edited document is kept in memory, so one who edits two in turn has each read anew.
    const [even, odd] = [await editable(`two ${size}`, content), await editable(`two ${size}`, content)];
    await docs.workspace(`two ${size}`).search("notes");
    apart[size] = (round) => (round % 2 === 0 ? even : odd).edit(nextText());
    const editing = {
      [us]: inBurst[size],
      ...ofPeers((peer) => peer.store.edit(peer.id, peer.position, nextText())),
      [floor]: peers[0]?.store.touch ?? assert.fail(),
    };
    edits.push(toRow(size, await race(editing, 400)));

    await search("notes");
    const [first, second]: [number[], number[]] = [[], []];
    for (let round = 0; round < 30; round++) {
      const word = `marker${round}`;
      await edit(`${nextText()} ${word}`);
      first.push(await timeOf(async () => assert.equal((await search(word))[0]?.documentId, id)));
      second.push(await timeOf(() => search(word)));
    }
    searches.push({
      size,
      "first search after the import": afterImport,
      "first search after an edit": median(first),
      "the next search": median(second),
    });
  }

  report("One paragraph, edited durably", edits);
  const growth: Row[] = [];
  for (const [name, ours] of Object.entries({
    "the same document again": inBurst,
    "another document each time": apart,
  })) {
    const own = await measure(ours, { rounds: 400 });
    growth.push({
      edit: name,
      ...own,
      "1 MB / 100 KB": (own["1 MB"] as number) / (own["100 KB"] as number),
    });
  }
  report("Our edit by size, in turns", growth);
  report("Reading the Markdown back", reads);
  report("Importing", imports);
  report("A search after writes", searches);
} finally {
  await Promise.all([docs.close(), imported.close()]);
  for (const { store } of peers) store.close();
  await scratch.close();
}
