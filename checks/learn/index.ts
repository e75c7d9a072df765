// Usage: checks/learn/index.ts DATA_FOLDER WORK_FOLDER. Runs `learn` on each turn in a new workspace.
// It writes the learner's prompts to WORK_FOLDER. Once a model has answered them in answers.jsonl there, as
// { "turn": 1, "answer": … } a line, it prints what each turn stored beside the facts that it holds, for labelling.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAgentDocs, inMemoryStorage, learn } from "@agent-docs/core";
import { MockLanguageModelV3 } from "ai/test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { type Turn, turns } from "./turns.ts";

interface Entry {
  items: { role?: string; text: string }[];
}

const [data, folder] = process.argv.slice(2);
if (!data || !folder) throw new Error("Usage: checks/learn/index.ts DATA_FOLDER WORK_FOLDER");
/** A day that is still to come, so that no dated plan has passed. */
const at = `${new Date().getUTCFullYear() + 1}-01-05T10:00:00Z`;

/** Evenly spaced turns of each of a data set's conversations. Their facts are for whoever labels to find. */
function sampleTurns(name: string, perEntry: number): Turn[] {
  const entries = JSON.parse(readFileSync(join(data ?? "", "recall", name), "utf8")) as Entry[];
  const unnamed = (text = ""): string => (name === "locomo.json" ? text.replace(/^\w+: /, "") : text);
  return entries.flatMap(({ items }) => {
    const said = items.flatMap(({ role = "user", text }, index) =>
      role === "user" && text.length < 1200
        ? { user: unnamed(text), assistant: unnamed(items[index - 1]?.text), facts: [] }
        : [],
    );
    return Array.from(
      { length: perEntry },
      (_, index) => said[Math.floor(((index + 0.3) * said.length) / perEntry)] ?? [],
    ).flat();
  });
}

const answersFile = join(folder, "answers.jsonl");
const answers = new Map(
  (existsSync(answersFile) ? readFileSync(answersFile, "utf8").trim().split("\n") : []).map((line) => {
    const { turn, answer } = JSON.parse(line) as { turn: number; answer: unknown };
    return [turn, typeof answer === "string" ? answer : JSON.stringify(answer)];
  }),
);
const prompts: string[] = [];
let system = "";

for (const [index, turn] of [
  ...turns,
  ...sampleTurns("locomo.json", 5),
  ...sampleTurns("beam.json", 2),
].entries()) {
  const workspace = createAgentDocs({ storage: inMemoryStorage() }).workspace("user");
  for (const memory of turn.memories ?? []) {
    const [content = "", key] = memory.split(": ").reverse();
    await workspace.memory.remember({ content, key });
  }
  const model = new MockLanguageModelV3({
    async doGenerate({ prompt: [task, input] }) {
      system = String(task?.content);
      const [part] = (input?.content ?? []) as { text: string }[];
      prompts.push(`${index + 1}\t${part?.text}`);
      const content = [{ type: "text", text: answers.get(index + 1) ?? '{"remember":[]}' }];
      return {
        content,
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
        finishReason: { unified: "stop" },
      } as never;
    },
  });
  const messages = [
    { role: "assistant", text: turn.assistant ?? "" },
    { role: "user", text: turn.user, at },
  ];
  const learned = await learn(workspace, messages, { model });
  if (answers.size === 0) continue;
  const results = Object.entries(learned).filter(([, list]) => list.length > 0);
  const shown = JSON.stringify(Object.fromEntries(results), (key, value) =>
    /^id$|Id$/.test(key) ? undefined : value,
  );
  console.log(
    `${index + 1}. ${turn.user.replace(/\s+/g, " ")}\n   holds ${JSON.stringify(turn.facts)} -> ${shown}`,
  );
}

mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, "system.txt"), `${system}\n`);
writeFileSync(join(folder, "prompts.tsv"), `${prompts.join("\n")}\n`);
console.log(`${prompts.length} turns. The learner's task is ${countTokens(system)} tokens.`);
