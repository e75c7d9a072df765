import type { EmbeddingModel } from "ai";
import type { DocumentType } from "../../api/values.ts";
import { hashText } from "../../hash.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { Contents } from "../index/contents.ts";
import { memoryEntry, sourceColumns, titleEntry, wordsOf } from "../index/entries.ts";
import { type Place, placeColumns, textOf } from "../index/rows.ts";
import { cutBefore, passageLength } from "../text/passages.ts";
import { type Embedding, replaceVectors } from "./store.ts";

/** One search embeds no more than this, and leaves the rest to the next. */
const passagesPerSearch = 2048;
const passagesPerCall = 128;
const queryMilliseconds = 5000;
/** Enough to single out one text that the model refuses, by halving its batch. */
const failuresPerSearch = Math.log2(passagesPerCall) + 2;

interface Pending {
  slot: number;
  digest: number;
  text: string;
}

/** Undefined if the model fails or takes too long. */
async function embed(
  handle: Handle,
  model: EmbeddingModel,
  texts: readonly string[],
  milliseconds: number,
): Promise<Embedding[] | undefined> {
  try {
    const { embedMany } = await import("ai");
    const abortSignal = AbortSignal.timeout(milliseconds);
    const values = texts.map((text) => text.slice(0, cutBefore(text, 0, passageLength)));
    const { embeddings } = await new Promise<{ embeddings: number[][] }>((resolve, reject) => {
      abortSignal.onabort = () => reject(abortSignal.reason);
      embedMany({ model, values, abortSignal, maxRetries: 0, maxParallelCalls: 4 }).then(resolve, reject);
    });
    if (
      embeddings.length !== texts.length ||
      !embeddings.every((vector) => vector.length > 0 && vector.every(Number.isFinite))
    ) {
      throw new Error("The embedding model did not give one vector of numbers for each text.");
    }
    const name = typeof model === "string" ? model : `${model.provider} ${model.modelId}`;
    return embeddings.map((vector) => ({
      model: (hashText(`${name} ${vector.length}`) % 2 ** 30) + 1,
      vector,
    }));
  } catch (error) {
    handle.options.onEmbedderError?.(error);
    return undefined;
  }
}

/** Undefined with no embedder, or if it fails: the search is then by words alone. */
export async function embedQuery(handle: Handle, query: string): Promise<Embedding | undefined> {
  const { embedder } = handle.options;
  return embedder ? (await embed(handle, embedder, [query], queryMilliseconds))?.[0] : undefined;
}

/** The passages that have no vector from `model`, newest first. */
async function readPending(snapshot: Snapshot, type: DocumentType, model: number): Promise<Pending[]> {
  const range = {
    table: "searchPassages",
    index: "model",
    prefix: [type],
    reverse: true,
    limit: passagesPerSearch,
    columns: [...placeColumns, "digest"],
  } as const;
  const others = await snapshot.read([
    { ...range, to: model - 1 },
    { ...range, from: model + 1 },
  ]);
  const places = others.flat().slice(0, passagesPerSearch);
  if (places.length === 0) return [];
  const contents = await Contents.read(snapshot, places, sourceColumns);
  const textAt = (place: Place): string | undefined => {
    if (place.nodeId !== null) return contents.passageAt(place)?.text;
    const source = contents.rowOf(place);
    if (!source) return undefined;
    const entry =
      type === "memory" ? memoryEntry(source, textOf(contents.chunksOf(place))) : titleEntry(source);
    return wordsOf(entry.passage);
  };
  return places
    .map((place) => ({ slot: place.slot, digest: place.digest, text: textAt(place) ?? "" }))
    .filter(({ text, digest }) => text.trim() !== "" && hashText(text) === digest);
}

/** Stores the vectors of the passages that have not changed since they were read. */
function storeVectors(
  handle: Handle,
  type: DocumentType,
  pending: readonly Pending[],
  embeddings: readonly Embedding[],
): Promise<void> {
  return handle.write(async (transaction) => {
    transaction.kind = "derived";
    const rows = await transaction.rows({
      table: "searchPassages",
      keys: pending.map(({ slot }) => [type, slot]),
    });
    const bySlot = new Map(rows.map((row) => [row.slot, row]));
    const current = pending.flatMap(({ slot, digest }, index) => {
      const row = bySlot.get(slot);
      return row?.digest === digest ? { row, slot, ...(embeddings[index] as Embedding) } : [];
    });
    await replaceVectors(transaction, type, new Set(current.map(({ slot }) => slot)), current);
    transaction.put(
      "searchPassages",
      current.map(({ row, model }) => ({ ...row, model })),
    );
  });
}

/** Embeds the passages that lack a vector from `model`, outside any transaction. What fails stays pending. */
export async function fillVectors(
  handle: Handle,
  type: DocumentType,
  model: number,
  deadline: number,
): Promise<void> {
  const { embedder } = handle.options;
  const pending = await handle.read((snapshot) => readPending(snapshot, type, model));
  if (!embedder || pending.length === 0) return;
  let failures = 0;
  const fill = async (batch: readonly Pending[]): Promise<void> => {
    const timeLeft = deadline - Date.now();
    if (timeLeft <= 0 || failures >= failuresPerSearch) return;
    const texts = batch.map(({ text }) => text);
    const embeddings = await embed(handle, embedder, texts, timeLeft);
    if (embeddings) return storeVectors(handle, type, batch, embeddings);
    failures++;
    if (batch.length === 1) return;
    await fill(batch.slice(0, batch.length >> 1));
    await fill(batch.slice(batch.length >> 1));
  };
  for (let start = 0; start < pending.length; start += passagesPerCall)
    await fill(pending.slice(start, start + passagesPerCall));
}
