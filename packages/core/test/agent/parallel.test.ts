import { setTimeout } from "node:timers/promises";
import { expect, it } from "vitest";
import { type Call, onEachSdk, plan } from "./harness.ts";

const docId = "plan";
const three = (name: string, input: object, texts = ["A", "B", "C"]) =>
  texts.map((content): Call => [name, { docId, ...input, content }]);
const replacing = (search: string, replace: string): Call => [
  "searchAndReplaceInDoc",
  { docId, search, replace },
];
const items = ["- A", "- B", "- C"];

const cases: [string, (refs: string[]) => Call[], string][] = [
  ["appends", () => three("appendContent", {}), `${plan}\nA\n\nB\n\nC\n`],
  ["prepends", () => three("prependContent", {}), plan.replace("Meet", "A\n\nB\n\nC\n\nMeet")],
  [
    "insertions after a block",
    (refs) => three("insertNodesAfter", { nodeRef: refs[1] }),
    plan.replace("Room", "A\n\nB\n\nC\n\nRoom"),
  ],
  [
    "insertions before a block",
    (refs) => three("insertNodesBefore", { nodeRef: refs[2] }),
    plan.replace("Room", "A\n\nB\n\nC\n\nRoom"),
  ],
  [
    "insertions after the last block",
    (refs) => three("insertNodesAfter", { nodeRef: refs[4] }),
    `${plan}\nA\n\nB\n\nC\n`,
  ],
  [
    "insertions after @start",
    () => three("insertNodesAfter", { nodeRef: "@start" }),
    plan.replace("Room", "A\n\nB\n\nC\n\nRoom"),
  ],
  [
    "items after an item",
    () => three("insertNodesAfter", { nodeRef: 5 }, items),
    plan.replace("- flour", "- A\n- B\n- C\n- flour"),
  ],
  [
    "items after a list",
    () => three("insertNodesAfter", { nodeRef: 4 }, items),
    plan.replace("- flour", "- flour\n- A\n- B\n- C"),
  ],
  ["appended items", () => three("appendContent", {}, items), `${plan}\n- A\n- B\n- C\n`],
  [
    "an item, then paragraphs, after a list",
    () => three("insertNodesAfter", { nodeRef: 4 }, ["- A", "B", "C"]),
    plan.replace("- flour", "- flour\n- A\n\nB\n\nC"),
  ],
  [
    "replacements in one paragraph",
    () => [replacing("Meet", "Eat"), replacing("at 2", "at 3"), replacing("Room", "Hall")],
    plan.replace("Meet at 2", "Eat at 3").replace("Room", "Hall"),
  ],
  [
    "insertions around a replaced block",
    (refs) => [
      ["replaceNodes", { docId, nodeRef: refs[1], content: "B\n\nC" }],
      ["insertNodesAfter", { docId, nodeRef: refs[1], content: "D" }],
      ["insertNodesBefore", { docId, nodeRef: refs[1], content: "A" }],
    ],
    plan.replace("Meet at 2", "A\n\nB\n\nC\n\nD"),
  ],
];

const orders = ["012", "021", "102", "120", "201", "210"];

onEachSdk(({ setUp, turn }) => {
  it.each(cases)("lands %s in call order at once", async (_name, calls, expected) => {
    const delays = [4, 2, 0];
    const slowFirst = () => setTimeout(delays.shift(), true);
    for (const options of [{ needsApproval: false }, { approve: slowFirst }]) {
      const { tools, refs, body } = await setUp(plan, options);
      const { outputs } = await turn(tools, [calls(refs)], { stream: "approve" in options });
      expect(outputs.map(({ status }) => status)).toEqual(["applied", "applied", "applied"]);
      expect(await body()).toBe(expected);
    }
  });

  it.each(cases)("lands %s in call order, accepted later in any order", async (_name, calls, expected) => {
    for (const order of orders) {
      const { workspace, tools, refs, body } = await setUp();
      const { outputs } = await turn(tools, [calls(refs)]);
      for (const index of order) await workspace.proposals.accept(outputs[Number(index)].proposalId);
      expect(await body(), order).toBe(expected);
    }
  });

  it("keeps call order when the host's callbacks start the calls out of order", async () => {
    const { tools, body } = await setUp(plan, { needsApproval: false });
    const slowFirst = ({ toolCall }) => setTimeout({ A: 20, B: 10, C: 0 }[toolCall.input.content]);
    await turn(tools, [three("appendContent", {})], {
      experimental_onToolCallStart: slowFirst,
      onToolExecutionStart: slowFirst,
    });
    expect(await body()).toBe(`${plan}\nA\n\nB\n\nC\n`);
  });

  it("puts a later step's insertion right after its anchor", async () => {
    const { tools, body } = await setUp(plan, { needsApproval: false });
    await turn(
      tools,
      three("insertNodesAfter", { nodeRef: 2 }).map((call) => [call]),
    );
    expect(await body()).toBe(plan.replace("Room", "C\n\nB\n\nA\n\nRoom"));
  });

  it("merges no replacements that overlap, and others with a person's edit", async () => {
    const { workspace, tools, body } = await setUp();
    const { outputs } = await turn(tools, [
      [replacing("2", "3"), replacing("at 2", "at 5"), replacing("Meet", "Eat")],
    ]);
    const accept = async (index: number) =>
      (await workspace.proposals.accept(outputs[index].proposalId)).status;
    expect([await accept(0), await accept(1)]).toEqual(["applied", "conflict"]);
    await workspace.documents.edit(docId, [{ op: "update", ref: 2, content: "Meet at 3 sharp" }]);
    expect(await accept(2)).toBe("applied");
    expect(await body()).toContain("Eat at 3 sharp");
  });
});
