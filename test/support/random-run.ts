// This imports nothing of Node's or of the test runner's, so it also runs in a Worker and on Bun.
import { AgentDocsError, type Edit, type Workspace } from "@agent-docs/core";
import { markdownDocument, pick, type Random, seeded } from "../../bench/src/inputs.ts";
import { randomId } from "../../packages/core/src/kernel/ids.ts";

/** Few, so that searches have many hits and ties. */
export const words = "apple Banana cherry Éclair fig grape 预算 报告 咖啡 c++ v2.1 Привет zebra".split(" ");
const ids = ["a", "B", "ab", "Z", "é", "中", "😀", "\uFF21", "10", "9", "a b", "x%", "x_", "d1", "d2", "d3"];

const start = Date.UTC(2026, 0, 1);

/** Core keeps random bytes in stock, so this uses those up. Every later id comes from `source`. */
function drawFrom(source: typeof crypto.getRandomValues): void {
  let hasDrawn = false;
  crypto.getRandomValues = (array) => {
    hasDrawn = true;
    return source.call(crypto, array) as typeof array;
  };
  while (!hasDrawn) randomId(1);
  crypto.getRandomValues = source;
}

/** Makes the clock and the ids that a workspace draws repeat from run to run. Returns the undo. */
export function pinChance(clock: () => number = () => start): () => void {
  const random = seeded(7);
  const [now, draw] = [Date.now, crypto.getRandomValues];
  Date.now = clock;
  drawFrom((array) => {
    if (array instanceof Uint8Array) array.set(Array.from(array, () => random() * 256));
    return array;
  });
  return () => {
    Date.now = now;
    drawFrom(draw);
  };
}

function operationsOn(workspace: Workspace, random: Random): Record<string, () => Promise<unknown>> {
  const { documents, history, proposals, memory, shares, search } = workspace;
  const below = (limit: number): number => Math.floor(random() * limit);
  const maybe = <Value>(value: Value): Value | undefined => (random() < 0.5 ? value : undefined);
  const id = (): string => pick(random, ids);
  const word = (): string => pick(random, words);
  const phrase = (): string => Array.from({ length: 1 + below(6) }, word).join(" ");
  const body = (): string =>
    `${markdownDocument(random() < 0.08 ? 10_000 : 200, below(1000))}\n${phrase()}\n`;

  async function drawEdits(documentId: string): Promise<Edit[]> {
    const refs = ["@end", ...(await documents.nodes(documentId)).map((node) => node.ref)];
    const ref = pick(random, refs);
    const edits: Edit[] = [
      { op: pick(random, ["update", "replace"] as const), ref, content: phrase() },
      {
        op: pick(random, ["insertBefore", "insertAfter"] as const),
        ref,
        content: `- ${phrase()}\n- ${word()}`,
      },
      { op: "delete", ref },
      { op: "move", ref, after: pick(random, refs) },
      { op: "replaceText", find: word(), content: word(), all: true },
    ];
    return [pick(random, edits)];
  }
  const on =
    (call: (documentId: string) => Promise<unknown>): (() => Promise<unknown>) =>
    () =>
      call(id());
  const edit = on(async (target) => documents.edit(target, await drawEdits(target)));
  const create = on((target) =>
    documents.create({ id: target, title: phrase(), content: body(), tags: [word()], parentId: maybe(id()) }),
  );
  const listed = async (input: object): Promise<string> =>
    pick(random, (await documents.list(input)).items)?.id ?? "none";

  return {
    create,
    createAgain: create,
    edit,
    editAgain: edit,
    editOnceMore: edit,
    update: on((target) =>
      documents.update(target, { title: maybe(phrase()), content: maybe(body()), tags: [word()] }),
    ),
    move: on((target) =>
      documents.move(target, random() < 0.5 ? { parentId: maybe(id()) } : { before: id() }),
    ),
    remove: on((target) => (random() < 0.2 ? documents.purge(target) : documents.delete(target))),
    restore: async () => documents.restore(await listed({ deleted: true, type: "document" })),
    revert: on((target) => history.revert(target, 1 + below(4))),
    propose: on(async (target) => proposals.create(target, await drawEdits(target))),
    async decide() {
      const proposal = pick(random, (await proposals.list({ status: "pending" })).items);
      return (random() < 0.8 ? proposals.accept : proposals.reject)(proposal?.id ?? "none");
    },
    remember: () =>
      memory.remember({
        content: phrase(),
        key: maybe(word()),
        category: maybe(word()),
        sessionId: maybe(id()),
      }),
    forget: async () => (random() < 0.3 ? documents.delete : documents.get)(await listed({ type: "memory" })),
    share: on((target) => shares.create(target)),
    context: () => memory.context({ query: phrase(), budget: 300 }),
    search: () => search(phrase()),
    list: () =>
      documents.list({
        keyword: maybe(word().toUpperCase()),
        tag: maybe(word()),
        page: 1 + below(2),
        pageSize: 3,
      }),
    tree: () => documents.tree(),
    history: on((target) => history.list(target)),
  };
}

export interface Step {
  name: string;
  result?: unknown;
  refusal?: string;
}

/** Runs seeded random operations under `pinChance`, and gives what each returned or why it was refused. */
export async function randomRun(workspace: Workspace, count: number, seed: number): Promise<Step[]> {
  const random = seeded(seed);
  const operations = Object.entries(operationsOn(workspace, random));
  const steps: Step[] = [];
  let now = start;
  const unpin = pinChance(() => now);
  try {
    while (steps.length < count) {
      const [name, operation] = pick(random, operations);
      now += 60_000;
      try {
        steps.push({ name, result: await operation() });
      } catch (error) {
        if (!(error instanceof AgentDocsError) || error.code === "storage_failed") throw error;
        steps.push({ name, refusal: error.message });
      }
    }
  } finally {
    unpin();
  }
  return steps;
}
