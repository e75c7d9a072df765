// @vitest-environment jsdom
import { AgentDocsError, createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { Codec, splitMarkdown } from "@agent-docs/core/markdown";
import { afterEach, expect, it, vi } from "vitest";
import { createStorage, mount } from "./open.ts";

const content =
  "# Title\n\none _two_ three\n\n* four\n    * five\n* six\n\n> seven\n\n| eight |\n|---|\n| nine |\n\nten\n";

afterEach(() => void vi.useRealTimers());

/** A workspace whose calls, answers and events take their time, and are lost while the line is down. */
function delay(workspace, line, pick) {
  const travel = async () => {
    await new Promise((resolve) => setTimeout(resolve, line.isSlow && pick(6) === 0 ? 15_000 : pick(400)));
    if (line.hasEnded) await new Promise(() => {});
    if (line.isDown) throw new AgentDocsError("storage_failed", "Offline.");
  };
  const wrap =
    (call) =>
    async (...input) => {
      await travel();
      return call(...input).finally(travel);
    };
  const wrapAll = (group) =>
    Object.fromEntries(Object.entries(group).map(([name, call]) => [name, wrap(call)]));
  return {
    documents: wrapAll(workspace.documents),
    proposals: wrapAll(workspace.proposals),
    permissions: wrap(workspace.permissions),
    subscribe(listener, options) {
      line.reconnect = () => listener({ type: "reset", seq: 0 });
      return workspace.subscribe((event) => setTimeout(() => line.isDown || listener(event), 150), options);
    },
  };
}

async function simulate(seed) {
  let state = seed * 7919;
  const pick = (count) => {
    state = (state * 48271) % 2147483647;
    return Math.floor((state / 2147483647) * count);
  };
  const pickFrom = (items) => items[pick(items.length || 1)];
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const store = docs.workspace("team");
  const { id } = await store.documents.create({ title: "Notes", content });
  const typed = new Set<string>();
  const proposed = new Map<string, string>();
  let words = 0;
  const newWord = () => `w${words++}x`;

  function openPage(actor, drafts) {
    const line = { isDown: false, isSlow: false, hasEnded: false, reconnect() {} };
    const remote = delay(docs.workspace("team", { actor }), line, pick);
    return { actor, line, drafts, ...mount(remote, id, { drafts, saveDelay: 500 }) };
  }
  const pages = ["ann", "bo"].map((actor) => openPage(actor, createStorage()));

  /** Between words, so that no typed word is split. */
  function moveCursor({ editor }) {
    const places = [];
    editor.state.doc.descendants((node, position) => {
      if (!node.isTextblock) return;
      places.push(position + 1 + node.content.size);
      for (const { index } of node.textContent.matchAll(/ /g))
        if (!String(node).includes("Break")) places.push(position + 1 + index);
    });
    editor.commands.setTextSelection(pickFrom(places));
  }
  function type(page) {
    const word = newWord();
    typed.add(word);
    page.type(null, ` ${word}`);
  }
  const actions = {
    type(page) {
      moveCursor(page);
      type(page);
    },
    enter(page) {
      moveCursor(page);
      page.press("Enter");
      type(page);
    },
    decide: (page) => pickFrom(page.all("[data-action=accept], [data-action=reject]"))?.click(),
    choose(page) {
      const button = pickFrom(page.all("[data-state=conflict] button"));
      // The words of the side that loses may go.
      const losing = { mine: ".agent-docs-added", theirs: ".agent-docs-removed" }[button?.dataset.action];
      if (losing)
        for (const text of page.texts(`${losing}[data-state=conflict]`))
          for (const word of text.match(/w\d+x/g) ?? []) typed.delete(word);
      button?.click();
    },
    async propose() {
      const [word, other] = [newWord(), newWord()];
      const nodes = (await store.documents.nodes(id)).filter(({ type }) => type !== "table");
      const find = pickFrom(["one", "three", "four", "six", "seven", "nine", "ten"]);
      const edits = [
        { op: "replaceText", find, content: `${find} ${word}`, all: true },
        { op: "insertAfter", ref: pickFrom(nodes).id, content: other },
      ];
      const proposal = await store.proposals.create(id, edits).catch(() => undefined);
      for (const own of proposal ? [word, other] : []) proposed.set(own, proposal.id);
    },
    outage({ line }) {
      line.isDown = !line.isDown;
      if (!line.isDown) line.reconnect();
    },
    slow({ line }) {
      line.isSlow = !line.isSlow;
    },
    reload(page) {
      window.dispatchEvent(new Event("pagehide"));
      const drafts = page.drafts.copy();
      page.line.hasEnded = true;
      page.editor.destroy();
      pages[pages.indexOf(page)] = openPage(page.actor, drafts);
    },
  };

  const log = [];
  const names = [...Object.keys(actions), "type", "type", "decide", "decide"];
  for (let step = 0; step < 40; step++) {
    const [page, name] = [pickFrom(pages), pickFrom(names)];
    if (page.editor.view.editable || name === "outage") await actions[name](page);
    const pause = pickFrom([0, 100, 300, 800, 3000]);
    log.push(
      `${page.actor} ${name} ${pause}: ${page.editor.isDestroyed || page.editor.getText({ blockSeparator: "¶" })}`,
    );
    await vi.advanceTimersByTimeAsync(pause);
  }
  for (const { line } of pages) Object.assign(line, { isDown: false, isSlow: false }).reconnect();
  for (let round = 0; round < 6; round++) {
    await vi.advanceTimersByTimeAsync(30_000);
    for (const page of pages)
      while (page.all("[data-action=both]")[0]?.dispatchEvent(new MouseEvent("click")));
  }

  const stored = (await store.documents.get(id)).content;
  const trace = `seed ${seed}\n${log.join("\n")}\n${stored}`;
  for (const { editor, session, drafts } of pages) {
    const codec = new Codec(editor.schema);
    const write = (nodes) => nodes.map((node) => codec.normalize(codec.serialize(node))).filter(Boolean);
    const blocks = splitMarkdown(stored, { maxDepth: 100 }).blocks.map((block) => codec.parse(block));
    expect(write(editor.state.doc.children), trace).toEqual(write(blocks));
    // A decision that was refused shows as an error until the person does something else.
    const { status, error } = session.getState();
    expect([error?.message ?? status, drafts.length], trace).toEqual([
      expect.stringMatching(/^saved|not applied/),
      0,
    ]);
    editor.destroy();
  }
  for (const word of typed) expect(stored, trace).toContain(word);
  for (const [word, proposalId] of proposed) {
    const { changes } = await store.proposals.get(proposalId);
    const isAccepted = changes.some(({ after, status }) => status === "applied" && after.includes(word));
    if (!isAccepted) expect(stored, trace).not.toContain(word);
  }
  await docs.close();
}

it("two typists and an agent end with one text, with every typed word and no rejected one", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  const [first, runs] = [Number(process.env.FUZZ_SEED ?? 20), Number(process.env.FUZZ_RUNS ?? 6)];
  for (let seed = first; seed < first + runs; seed++) await simulate(seed);
}, 600_000);

it("a conflict keeps its card when the workspace renumbers the item that it is in", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  await simulate(80);
});
