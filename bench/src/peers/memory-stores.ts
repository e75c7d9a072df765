// mem0ai and Mastra on local files, with telemetry off and an embedder that runs in this process.
import { join } from "node:path";

export interface MemoryStore {
  add(text: string): Promise<unknown>;
  /** The best ten. */
  search(query: string): Promise<unknown[]>;
}

const dimensions = 384;

/** Hashes words into a vector. It takes next to no time, so what is measured is the store. */
function vectorOf(text: string): number[] {
  const vector = new Array<number>(dimensions).fill(0);
  for (const word of text.toLowerCase().match(/\w+/g) ?? []) {
    let hash = 0;
    for (const letter of word) hash = (hash * 31 + letter.charCodeAt(0)) >>> 0;
    vector[hash % dimensions] = 1;
  }
  return vector;
}

export const localEmbedder = {
  specificationVersion: "v3" as const,
  provider: "local",
  modelId: "hashed-words",
  maxEmbeddingsPerCall: 2048,
  supportsParallelCalls: false,
  doEmbed: async ({ values }: { values: string[] }) => ({ embeddings: values.map(vectorOf), warnings: [] }),
};

export async function openMem0(folder: string, texts: readonly string[]): Promise<MemoryStore> {
  process.env.MEM0_TELEMETRY = "false";
  process.env.MEM0_DIR = folder;
  const { Memory } = await import("mem0ai/oss");
  const model = {
    embedQuery: async (text: string) => vectorOf(text),
    embedDocuments: async (values: string[]) => values.map(vectorOf),
  };
  const noModel = { invoke: () => Promise.reject(new Error("This benchmark calls no language model.")) };
  const memory = new Memory({
    embedder: { provider: "langchain", config: { model } },
    llm: { provider: "langchain", config: { model: noModel } },
    vectorStore: {
      provider: "memory",
      config: { collectionName: "bench", dimension: dimensions, dbPath: join(folder, "mem0.db") },
    },
    historyStore: { provider: "sqlite", config: { historyDbPath: join(folder, "mem0-history.db") } },
  });
  const add = (text: string): Promise<unknown> => memory.add(text, { userId: "user", infer: false });
  await add(texts[0] ?? "");

  // Its own add takes two syncs for each memory, so the rest go straight into its vector store, as copies of that row.
  const { vectorStore } = memory as unknown as {
    vectorStore: {
      list(): Promise<[{ payload: object }[]]>;
      insert(vectors: number[][], ids: string[], payloads: object[]): Promise<void>;
    };
  };
  const [[first]] = await vectorStore.list();
  const rest = texts.slice(1);
  const payloads = rest.map((data) => ({ ...first?.payload, data, textLemmatized: data.toLowerCase() }));
  await vectorStore.insert(
    rest.map(vectorOf),
    rest.map(() => crypto.randomUUID()),
    payloads,
  );
  return {
    add,
    search: async (query) => (await memory.search(query, { filters: { user_id: "user" }, topK: 10 })).results,
  };
}

export async function openMastra(folder: string, texts: readonly string[]): Promise<MemoryStore> {
  process.env.MASTRA_TELEMETRY_DISABLED = "1";
  const { Memory } = await import("@mastra/memory");
  const { LibSQLStore, LibSQLVector } = await import("@mastra/libsql");
  const url = `file:${join(folder, "mastra.db")}`;
  const memory = new Memory({
    storage: new LibSQLStore({ id: "store", url }),
    vector: new LibSQLVector({ id: "vector", url }),
    embedder: localEmbedder,
    options: { lastMessages: false, semanticRecall: { topK: 10, messageRange: 0, scope: "resource" } },
  });
  const thread = { threadId: "thread", resourceId: "user" };
  await memory.createThread(thread);
  const save = (batch: readonly string[]): Promise<unknown> =>
    memory.saveMessages({
      messages: batch.map((text) => ({
        ...thread,
        id: crypto.randomUUID(),
        role: "user",
        createdAt: new Date(),
        content: { format: 2, parts: [{ type: "text", text }] },
      })),
    });
  for (let start = 0; start < texts.length; start += 500) await save(texts.slice(start, start + 500));
  return {
    add: (text) => save([text]),
    search: async (query) => (await memory.recall({ ...thread, vectorSearchString: query })).messages,
  };
}
