// Adding and searching memories, against mem0ai and Mastra. An argument sets how many are stored first:
// filling Mastra's vector index with 10,000 takes minutes.
import { shortTexts } from "../inputs.ts";
import { measure, report } from "../measure.ts";
import { cleanUp, fill, open, queryAt, scratch } from "../memories.ts";
import { localEmbedder, openMastra, openMem0 } from "../peers/memory-stores.ts";

const count = Number(process.argv[2] ?? 2000);

async function againstMemoryStores(): Promise<Record<string, string | number>[]> {
  const texts = shortTexts(count);
  const added = shortTexts(1000, 2);
  const textAt = (round: number): string => added[round] ?? "";
  const ours = await fill(open("words").workspace("user"), texts);
  const embedding = await fill(open("embedder", { embedder: localEmbedder }).workspace("user"), texts);
  // Each search embeds some of the backlog.
  for (let round = 0; round < count / 2000; round++) await embedding.search("first");
  const mem0 = await openMem0(scratch, texts);
  const mastra = await openMastra(scratch, texts);
  for (const store of [ours, embedding, mem0, mastra]) {
    if ((await store.search(texts[7] ?? "")).length === 0) throw new Error("A store found nothing.");
  }

  const stores = {
    ours: { add: (content: string) => ours.memory.remember({ content }), search: ours.search },
    "ours with the embedder": {
      add: (content: string) => embedding.memory.remember({ content }),
      search: embedding.search,
    },
    mem0ai: mem0,
    Mastra: mastra,
  };
  type Name = keyof typeof stores;
  const row = async (
    call: string,
    run: (store: (typeof stores)[Name], round: number) => Promise<unknown>,
  ): Promise<Record<string, string | number>> => {
    const contender = (name: Name) => [name, (round: number) => run(stores[name], round)];
    const time = (...names: Name[]): Promise<Record<Name, number>> =>
      measure<Name>(Object.fromEntries(names.map(contender)), {
        seconds: 4,
        warmup: names.length > 1 ? 30 : 2,
      });
    // mem0ai is so much slower that, taking turns with it, the others would get only a few rounds.
    const times = { ...(await time("ours", "ours with the embedder", "Mastra")), ...(await time("mem0ai")) };
    const peer = Math.min(times.mem0ai, times.Mastra);
    return {
      call,
      ...times,
      "best peer ÷ ours (at least 2)": peer / times.ours,
      "with the embedder": peer / times["ours with the embedder"],
    };
  };
  return [
    await row("search", (store, round) => store.search(queryAt(round))),
    await row("add, then search", (store, round) =>
      store.add(textAt(round)).then(() => store.search(queryAt(round))),
    ),
    await row("add", (store, round) => store.add(textAt(round + 500))),
  ];
}

try {
  report(`At ${count.toLocaleString("en")} memories`, await againstMemoryStores());
} finally {
  await cleanUp();
}
