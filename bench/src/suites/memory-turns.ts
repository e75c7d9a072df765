// What a turn costs before the model's first token, as messages and memories grow. On SQLite files.
import type { Workspace } from "@agent-docs/core";
import { shortTexts } from "../inputs.ts";
import { measure, report } from "../measure.ts";
import { cleanUp, fill, open, queryAt } from "../memories.ts";

const messagesPerSession = 50;
const turnsPerChat = 10;

async function stock(memories: number, messages: number): Promise<Workspace> {
  const workspace = open(`${memories}-${messages}`).workspace("user");
  await fill(workspace, shortTexts(memories));
  const said = shortTexts(messages, 3).map(
    (text, index) => ({ role: index % 2 ? "assistant" : "user", text }) as const,
  );
  for (let first = 0; first < messages; first += messagesPerSession)
    await workspace.conversations.append(`s${first}`, said.slice(first, first + messagesPerSession));
  // The first search builds the index.
  for (const type of ["memory", "conversation"] as const) await workspace.search("first", { type });
  return workspace;
}

function laterTurn(workspace: Workspace, round: number): Promise<unknown> {
  const start = round - (round % turnsPerChat);
  const messages = Array.from({ length: round - start + 1 }, (_, index) => queryAt(start + index));
  return workspace.memory.turn({ sessionId: `chat ${start}`, messages });
}

async function compare(title: string, small: Workspace, large: Workspace): Promise<void> {
  const calls: Record<string, (workspace: Workspace, round: number) => Promise<unknown>> = {
    "first turn": ({ memory }, round) =>
      memory.turn({ sessionId: `new ${round}`, messages: [queryAt(round)] }),
    "turn in a chat of ten": laterTurn,
    "record a turn": ({ conversations }, round) =>
      conversations.record(`new ${round}`, { messages: [{ role: "user", text: queryAt(round) }] }),
  };
  const rows = [];
  for (const [call, run] of Object.entries(calls)) {
    const times = await measure({
      "10,000": (round) => run(small, round),
      "100,000": (round) => run(large, round),
    });
    rows.push({ call, ...times, ratio: times["100,000"] / times["10,000"] });
  }
  report(title, rows);
}

/** The first of `count` scopes, each with 400 memories and 100 messages. */
async function stockScopes(count: number): Promise<Workspace> {
  const docs = open(`scopes-${count}`);
  for (let index = 0; index < count; index++) {
    const { memory, conversations, search } = docs.workspace("user", { scope: `s${index}` });
    await memory.rememberAll(shortTexts(400, index + 1).map((content) => ({ content })));
    await conversations.append(
      "chat",
      shortTexts(100, index + 200).map((text) => ({ role: "user", text })),
    );
    for (const type of ["memory", "conversation"] as const) await search("first", { type });
  }
  return docs.workspace("user", { scope: "s0" });
}

try {
  const [alone, among] = [await stockScopes(1), await stockScopes(100)];
  const turn = ({ memory }: Workspace, round: number): Promise<unknown> =>
    memory.turn({ sessionId: `new ${round}`, messages: [queryAt(round)] });
  const times = await measure({
    alone: (round) => turn(alone, round),
    "among 100": (round) => turn(among, round),
  });
  report("A turn in one scope", [{ ...times, ratio: times["among 100"] / times.alone }]);
  await compare("By messages, with 400 memories", await stock(400, 10_000), await stock(400, 100_000));
  await compare("By memories", await stock(10_000, 0), await stock(100_000, 0));
} finally {
  await cleanUp();
}
