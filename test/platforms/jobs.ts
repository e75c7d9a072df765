// What every platform is put through. It runs inside the platform, and each result is JSON.
import { createAgentDocs, createTools, type Edit, memoryMiddleware, type Storage } from "@agent-docs/core";
import { conformanceTests } from "@agent-docs/core/testing";
import { generateText, stepCountIs, wrapLanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { randomRun, words } from "../support/random-run.ts";

/** Opens a new connection to the platform's one database. */
export type Open = () => Storage;

/** Makes the calls, one in each step, and then says "Done". */
function scriptedModel(calls: [toolName: string, input: object][]): MockLanguageModelV3 {
  const usage = {
    inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 1, text: 1, reasoning: 0 },
  };
  return new MockLanguageModelV3({
    async doGenerate() {
      const [toolName, input] = calls.shift() ?? [];
      return {
        content: [
          toolName
            ? {
                type: "tool-call",
                toolCallId: `call-${calls.length}`,
                toolName,
                input: JSON.stringify(input),
              }
            : { type: "text", text: "Done" },
        ],
        finishReason: { unified: toolName ? "tool-calls" : "stop", raw: undefined },
        usage,
        warnings: [],
      };
    },
  });
}

export const jobs = {
  /** Gives the failure of the conformance test with that name, or null. */
  async conform(open: Open, name: string): Promise<string | null> {
    const [test] = conformanceTests(open).filter((each) => each.name === name);
    return test ? test.run().then(() => null, String) : "There is no such test.";
  },

  async random(open: Open, count: number): Promise<unknown> {
    const workspace = createAgentDocs({ storage: open() }).workspace("random");
    const steps = await randomRun(workspace, count, 1);
    const hits = await Promise.all(words.map((word) => workspace.search(word, { limit: 50 })));
    return { steps, hits, data: await workspace.export() };
  },

  /** Appends 25 lines to one document, and gives the version that each made. */
  async append(open: Open, name: string): Promise<number[]> {
    const { documents } = createAgentDocs({ storage: open() }).workspace("race");
    const versions = [];
    for (let at = 0; at < 25; at++) {
      versions.push(
        (await documents.edit("log", [{ op: "insertAfter", ref: "@end", content: `${name} ${at}` }])).version,
      );
    }
    return versions;
  },

  create: (open: Open, [user, id, content]: [string, string, string]): Promise<unknown> =>
    createAgentDocs({ storage: open() }).workspace(user).documents.create({ id, title: id, content }),

  edit: (open: Open, [user, id, edit]: [string, string, Edit]): Promise<unknown> =>
    createAgentDocs({ storage: open() }).workspace(user).documents.edit(id, [edit]),

  get: async (open: Open, [user, id]: [string, string]): Promise<string> =>
    (await createAgentDocs({ storage: open() }).workspace(user).documents.get(id)).content,

  async remember(open: Open, [user, count]: [string, number]): Promise<void> {
    const { memory, search } = createAgentDocs({ storage: open() }).workspace(user);
    const fact = (at: number): string => `Fact ${at}: likes ${words[at % words.length]}`;
    await memory.rememberAll(Array.from({ length: count }, (_, at) => ({ content: fact(at) })));
    await memory.remember({ content: "Drinks oolong while planning" });
    await search("oolong", { type: "memory" });
  },

  /** A turn on a new instance, with memory, in which the model reads the document "plan" and a person approves its edit. */
  async chat(open: Open, user: string): Promise<{ prompt: string; diffs: string[] }> {
    const workspace = createAgentDocs({ storage: open() }).workspace(user);
    const model = scriptedModel([
      ["getDocText", { docId: "plan" }],
      ["editDocument", { docId: "plan", edits: [{ op: "replaceText", find: "Monday", content: "Friday" }] }],
    ]);
    const diffs: string[] = [];
    await generateText({
      model: wrapLanguageModel({ model, middleware: memoryMiddleware(workspace, { sessionId: "chat" }) }),
      tools: createTools(workspace, { sessionId: "chat", approve: ({ diff }) => diffs.push(diff) > 0 }),
      stopWhen: stepCountIs(5),
      prompt: "Move the plan to Friday. What do I drink while planning?",
    });
    return { prompt: JSON.stringify(model.doGenerateCalls[0]?.prompt), diffs };
  },
};

export type JobName = keyof typeof jobs;

/** Scores are rounded, since engines differ in the last digit of a logarithm. */
export const runJob = async (open: Open, job: JobName, input: unknown): Promise<string> =>
  JSON.stringify((await jobs[job](open, input as never)) ?? null, (key, value) =>
    key === "score" ? value.toPrecision(9) : value,
  );
