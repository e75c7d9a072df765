import type { WorkspaceEvent } from "@agent-docs/core";
import { expect, it } from "vitest";
import { type Call, onEachSdk, plan } from "./harness.ts";

const docId = "plan";
const content = `Meet at three 😀, ${"and bring the papers ".repeat(6)}`.trim();

onEachSdk(({ setUp, turn }) => {
  async function previewsOf(call: (refs: string[]) => Call) {
    const { workspace, tools, refs, body } = await setUp();
    const events: WorkspaceEvent[] = [];
    const unsubscribe = workspace.subscribe((event) => events.push(event));
    await turn(tools, [[call(refs)]], { stream: true });
    unsubscribe();
    expect(await body()).toBe(plan);
    return { workspace, refs, previews: events.filter((event) => event.type === "preview") };
  }

  it.each([
    ["updateNodes", (ref: string) => ({ docId, nodeRef: ref, content })],
    ["editDocument", (ref: string) => ({ docId, edits: [{ op: "update", ref, content }] })],
  ])("previews %s as it streams, and stores none of it", async (name, input) => {
    const { workspace, refs, previews } = await previewsOf((refs) => [name, input(refs[1]), "call"]);
    expect(previews.pop()).toEqual({
      type: "preview",
      toolCallId: "call",
      documentId: docId,
      edits: [],
      done: true,
    });
    expect(previews.length).toBeGreaterThan(3);
    for (const { edits, done } of previews) {
      expect([edits, done]).toMatchObject([[{ op: "update", ref: refs[1] }], false]);
      expect(content.startsWith(edits[0].content)).toBe(true);
    }
    expect(previews.at(-1).edits[0].content).toBe(content);

    const replayed: string[] = [];
    await new Promise((onReady) =>
      workspace.subscribe(({ type }) => replayed.push(type), { after: 0, onReady }),
    );
    expect(replayed).toEqual(["document.created", "proposal.created"]);
  });

  it("previews a whole new body, and ends the preview of a refused call", async () => {
    const { previews } = await previewsOf(() => ["setDocumentFromMarkdown", { docId, markdown: content }]);
    expect(previews.slice(-2)).toMatchObject([{ content, done: false }, { done: true }]);
  });

  it("never previews a half-streamed ref or an unknown document", async () => {
    const { refs, previews } = await previewsOf((refs) => [
      "updateNodes",
      { content, docId, nodeRef: refs[1] },
    ]);
    expect(previews.flatMap(({ edits }) => edits.map(({ ref }) => ref))).toEqual([refs[1]]);
    expect((await previewsOf(() => ["appendContent", { docId: "other", content }])).previews).toEqual([]);
  });
});
