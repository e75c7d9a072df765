// Storing 10,000 memories: one `rememberAll` against mem0ai's `add`, which takes them one at a time.
import { shortTexts } from "../inputs.ts";
import { median, report } from "../measure.ts";
import { cleanUp, open, scratch } from "../memories.ts";
import { openMem0 } from "../peers/memory-stores.ts";

const texts = shortTexts(10_000);
/** mem0ai is timed on this many, into an empty store, and its time is scaled. */
const sample = 1000;

async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

try {
  const stored: number[] = [];
  const searchable: number[] = [];
  for (let round = 0; round < 3; round++) {
    const { memory, search } = open(`import ${round}`).workspace("user");
    const storing = await time(() => memory.rememberAll(texts.map((content) => ({ content }))));
    stored.push(storing);
    searchable.push(storing + (await time(() => search("first"))));
  }
  const mem0 = await openMem0(scratch, texts.slice(0, 1));
  const sampled = await time(async () => {
    for (const text of texts.slice(1, sample + 1)) await mem0.add(text);
  });
  const mem0ai = (sampled * texts.length) / sample;
  const rows = Object.entries({ stored, "stored and indexed": searchable }).map(([until, times]) => ({
    until,
    ours: median(times),
    mem0ai,
    "mem0ai ÷ ours": mem0ai / median(times),
  }));
  report("10,000 memories", rows);
} finally {
  await cleanUp();
}
