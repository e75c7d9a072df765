// Random calls of every tool that writes, beside a person's edits. Each word is written once, so the words that come
// and go tell what a write did, whatever it claimed.
import { allTools, bindTools, createAgentDocs, inMemoryStorage, type Proposal } from "@agent-docs/core";
import { expect, it } from "vitest";
import { pick, seeded } from "../../../../bench/src/inputs.ts";

const seeds = Number(process.env.SEEDS ?? 10);
const firstSeed = Number(process.env.FIRST_SEED ?? 1);
const steps = 70;

const wordsIn = (text: string) => new Set(text.match(/\bw\d+\b/g));
const sorted = (words: Iterable<string>) => [...words].sort();

async function run(seed: number, mode: "later" | "hook" | "off", tally: Record<string, number>) {
  const random = seeded(seed);
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const workspace = docs.workspace("ada");
  const { documents, proposals, memory } = workspace;
  let written = 0;
  const word = () => `w${++written}`;
  const text = () =>
    pick(random, [
      () => `${word()} ${word()}.`,
      () => `- ${word()}\n- ${word()}`,
      () => `## ${word()}\n\n${word()}`,
      () => `${word()}. ${word()} ${word()}.`,
    ])();
  const body = () => `${Array.from({ length: 5 }, text).join("\n\n")}\n\n## ${word()}\n\n${text()}\n`;
  const ids = ["a", "b", "c"];
  for (const id of ids) await documents.create({ id, title: id, content: body() });
  for (const key of ["x", "y"])
    ids.push((await memory.remember({ key, content: `${word()}. ${word()}.` })).id);

  /** Each live document's words. */
  const stored = async () => {
    const { items } = await documents.list({ pageSize: 200 });
    const all = await Promise.all(items.map(({ id }) => documents.get(id)));
    return new Map(all.map(({ id, type, content }) => [id, { type, content, words: wordsIn(content) }]));
  };
  const allWords = (state: Awaited<ReturnType<typeof stored>>) =>
    wordsIn([...state.values()].map(({ content }) => content).join(" "));

  // The agent knows only what its results say.
  const seen = new Set<string>();
  const refs = new Map(ids.map((id) => [id, ["@end", "@start", "2"]]));
  const headings = new Map<string, string[]>();
  const proposed: Proposal[] = [];
  const tools = bindTools(workspace, {
    include: allTools,
    sessionId: "chat",
    needsApproval: mode === "off" ? false : undefined,
    approve: mode === "hook" ? (proposal) => void proposed.push(proposal) : undefined,
  });

  function makeCall(docId: string): [string, object] {
    const ref = () => pick(random, refs.get(docId).slice(-12));
    const heading = () => pick(random, headings.get(docId) ?? ["1"]);
    const known = () => pick(random, [...seen].slice(-30).concat("w1"));
    const other = pick(random, ids);
    const edit = () =>
      pick(random, [
        () => ({
          op: pick(random, ["update", "replace", "insertBefore", "insertAfter"]),
          ref: ref(),
          content: text(),
        }),
        () => ({ op: "delete", ref: ref() }),
        () => ({ op: pick(random, ["delete", "split"]), ref: heading(), section: true }),
        () => ({ op: "replace", ref: heading(), section: true, content: text() }),
        () => ({ op: "move", ref: ref(), after: ref(), section: random() < 0.3 }),
        () => ({ op: "move", ref: ref(), toDocId: other }),
        () => ({ op: "move", ref: heading(), toDocId: other, section: true }),
        () => ({
          op: "replaceText",
          find: `${known()}${pick(random, [" ", "."])}`,
          content: pick(random, ["", `${word()} `]),
        }),
      ])();
    return pick<() => [string, object]>(random, [
      () => ["getDocText", { docId }],
      () => ["getDocText", { docId, section: heading() }],
      () => ["editDocument", { docId, edits: [{ op: "delete", ref: heading(), section: true }] }],
      () => ["getDocText", { docId, around: ref(), limit: 40 }],
      () => ["getDocText", { docId, outline: true }],
      () => ["getDocStructure", { docId }],
      () => ["searchDocuments", { docId, query: known() }],
      () => ["history", { action: "changes", docId }],
      () => ["editDocument", { docId, edits: [edit()] }],
      () => ["editDocument", { docId, edits: [edit()] }],
      () => ["editDocument", { docId, edits: [edit(), edit()] }],
      () => [
        pick(random, ["updateNodes", "replaceNodes", "insertNodesBefore", "insertNodesAfter"]),
        { docId, nodeRef: ref(), content: text() },
      ],
      () => ["deleteNodes", { docId, nodeRefs: [ref()] }],
      () => [pick(random, ["appendContent", "prependContent"]), { docId, content: text() }],
      () => ["searchAndReplaceInDoc", { docId, search: `${known()}.`, replace: pick(random, ["", word()]) }],
      () => ["setDocumentFromMarkdown", { docId, markdown: body() }],
      () => ["document", { action: "update", docId, content: text() }],
      () => [
        "remember",
        { key: pick(random, ["x", "y"]), content: pick(random, [`${word()}. ${word()}.`, known()]) },
      ],
      () => [
        "history",
        { action: pick(random, ["undo", "revert"]), docId, version: 1 + Math.floor(random() * 3) },
      ],
      () =>
        pick<[string, object]>(random, [
          ["document", { action: "delete", docId }],
          ["deleteDocument", { docId, confirm: true }],
          ["document", { action: "merge", docId, toDocId: other }],
          ["remember", { forget: docId }],
          ["history", { action: "restore", docId }],
          ["moveDocument", { docId, newParentId: other }],
          ["renameDocument", { docId, newTitle: "Renamed" }],
          ["updateDocumentMetadata", { docId, metadata: { a: 1 } }],
          ["withdrawProposal", { proposalId: proposed.at(-1)?.id ?? "none" }],
        ]),
    ])();
  }

  async function agentCalls(docId: string) {
    const [name, input] = makeCall(docId);
    const label = `seed ${seed}: ${name} ${JSON.stringify(input)}`;
    const tool = tools.find((one) => one.name === name);
    // Words that it quotes in order to replace them are words that it knows.
    for (const each of wordsIn(JSON.stringify(input).replaceAll("\\n", " "))) seen.add(each);
    const before = await stored();
    const result = await tool.run(input);
    const after = await stored();
    expect(result.code, label).not.toBe("storage_failed");
    const remaining = allWords(after);
    for (const [id, old] of before) {
      const now = after.get(id);
      // A deleted document keeps its text, and can be restored.
      const lost = now ? old.words.difference(remaining) : new Set();
      expect(sorted(lost.difference(seen)), `unseen text went, ${label}`).toEqual([]);
      if (lost.size > 0) tally.erased++;
      if (mode === "off") continue;
      expect(now, `deleted without consent, ${label}`).toBeDefined();
      if (old.type === "document") expect(now.content, label).toBe(old.content);
      else if (!old.words.isSubsetOf(now.words))
        expect(now.words.difference(old.words).size, `only removed, ${label}`).toBeGreaterThan(0);
    }
    const heard = tool.toText(result);
    for (const each of wordsIn(heard.replaceAll("\\n", " "))) seen.add(each);
    if (/## w/.test(heard)) headings.set(docId, heard.match(/(?<=## )w\d+/g));
    refs.get(docId).push(...(heard.match(/\b\d+[a-z]{3}\b|^\d+(?= )/gm) ?? []));
    if (mode === "later" && result.status === "pending")
      proposed.push(await proposals.get(result.proposalId));
  }

  /** `shown` is the proposal as the person first read it. */
  async function personDecides(shown: Proposal) {
    if ((await proposals.get(shown.id)).status !== "pending") return;
    const label = `seed ${seed}: ${shown.diff}`;
    const some = shown.changes.filter(() => random() < 0.7).map(({ id }) => id);
    const before = await stored();
    const decided = await (random() < 0.2
      ? proposals.reject(shown.id)
      : proposals.accept(shown.id, { only: shown.whole || random() < 0.5 ? undefined : some }));
    const after = await stored();
    const applied = shown.changes.filter(({ id }) =>
      decided.changes.some((one) => one.id === id && one.applied),
    );
    if (applied.length === 0) return expect(after, label).toEqual(before);
    tally.accepted++;
    const side = (name: "before" | "after") =>
      wordsIn(applied.map((change) => (change.field === "title" ? "" : change[name])).join(" "));
    const kept = [...before].filter(
      ([id]) => after.has(id) || !applied.some(({ field }) => field === "document"),
    );
    const [was, is] = [allWords(new Map(kept)), allWords(after)];
    expect(sorted(was.difference(is).difference(side("before"))), `went unshown, ${label}`).toEqual([]);
    expect(sorted(side("after").difference(side("before")).difference(is)), `not stored, ${label}`).toEqual(
      [],
    );
    if (shown.action === "restore") return;
    expect(
      sorted(is.difference(allWords(before)).difference(side("after"))),
      `came unshown, ${label}`,
    ).toEqual([]);
    expect(sorted(side("after").union(side("before")).difference(wordsIn(shown.diff))), label).toSatisfy(
      (missing: string[]) => missing.every((each) => side("before").has(each) && side("after").has(each)),
    );
  }

  async function personEdits(docId: string) {
    const node = pick(random, await documents.nodes(docId).catch(() => []));
    if (!node) return documents.restore(docId).catch(() => {});
    const op = pick(random, ["update", "insertAfter"] as const);
    await documents.edit(docId, [
      { op, ref: node.id, content: op === "update" ? `${node.markdown} ${word()}` : text() },
    ]);
  }

  let docId = "a";
  for (let step = 0; step < steps; step++) {
    if (random() < 0.25) docId = pick(random, ids);
    const chance = random();
    if (chance < 0.2) await personEdits(docId);
    else if (chance < 0.35 && proposed.length > 0)
      await personDecides(proposed.splice(random() * proposed.length, 1)[0]);
    else await agentCalls(docId);
  }
  await docs.close();
}

it.each(["later", "hook", "off"] as const)(
  "stores only what was shown and accepted, and erases nothing unseen (consent: %s)",
  async (mode) => {
    const tally = { accepted: 0, erased: 0 };
    for (let seed = firstSeed; seed < firstSeed + seeds; seed++) await run(seed, mode, tally);
    expect(mode === "off" ? tally.erased : tally.accepted).toBeGreaterThan(seeds);
  },
  600_000,
);
