import { expect, it } from "vitest";
import { open } from "./support.ts";

const words = ["kettle", "garden", "violin", "harbour", "pencil", "window", "marble"];

it("gives each message on exactly one page, though a deeper ranking has another order", async () => {
  const { conversations, workspace, index } = open();
  let state = 7;
  const draw = (count) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % count;
  };
  for (let session = 0; session < 20; session++) {
    const messages = Array.from({ length: 20 }, (_, turn) => ({
      role: turn % 2 ? "assistant" : "user",
      text: `tea ${Array.from({ length: 1 + draw(4) }, () => words[draw(words.length)]).join(" ")}`,
    }));
    await conversations.append(`s${session}`, messages);
  }
  await index();

  const ids = [];
  for (let more = true; more; ) {
    const input = { type: "conversation", offset: ids.length, limit: 25 } as const;
    const page = await workspace.searchPage("tea kettle garden violin", input);
    ids.push(...page.hits.map((hit) => hit.messageId));
    more = page.more;
  }
  expect(new Set(ids).size).toBe(400);
  expect(ids).toHaveLength(400);
});
