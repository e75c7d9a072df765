// Random edits, renames and deletions on both sides, with syncs that are killed between any two commits.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { syncFolder } from "../../src/index.ts";
import { filesIn } from "./files.ts";

/** Throws unless the sides converge and every word that either saved is in the folder, history or a proposal. */
export async function simulate(folder: string, seed: number, steps: number) {
  let state = seed * 2654435761 + 1;
  const random = (below) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % below;
  };
  const pick = (items) => items[random(items.length)];
  const storage = inMemoryStorage();
  const person = createAgentDocs({ storage }).workspace("user");
  const { documents } = person;
  const log: string[] = [];
  const saved = new Set<string>();
  /** Words that only a file has held so far. The person may delete those, and then nobody is at fault. */
  const unsynced = new Set<string>();
  let words = 0;

  const at = (path) => join(folder, path);
  const notes = () =>
    Object.keys(filesIn(folder))
      .filter((path) => path.endsWith(".md") && path !== "keep.md")
      .sort();
  const name = () => pick(["a", "b", "c", "d", "e"]);
  const freePath = () => `${pick(["", "", `${name()}/`, `${name()}/${name()}/`])}${name()}.md`;
  const discard = (text, kept = "") => {
    for (const word of text.match(/w\d+x/g) ?? [])
      if (unsynced.has(word) && !kept.includes(word)) saved.delete(word);
  };
  const revise = (text, side) => {
    const word = `w${++words}x`;
    saved.add(word);
    if (side === "file") unsynced.add(word);
    const blocks = text
      .split("\n\n")
      .map((block) => block.trim())
      .filter(Boolean);
    blocks.splice(random(blocks.length + 1), random(2), word);
    return `${blocks.join("\n\n")}\n`;
  };
  const save = (path, text) => {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    const target = random(2) ? at(path) : at(`${path}.tmp`);
    fs.writeFileSync(target, text);
    fs.renameSync(target, at(path));
    // The sync would wait for a file that has only just been saved.
    fs.utimesSync(at(path), 1000 + words, 1000 + words);
  };
  const move = (from, to) => {
    if (fs.existsSync(at(to)) || to.startsWith(`${from}/`) || from === ".") return;
    fs.mkdirSync(dirname(at(to)), { recursive: true });
    fs.renameSync(at(from), at(to));
  };

  const inFolder = {
    edit(path) {
      const before = fs.existsSync(at(path)) ? fs.readFileSync(at(path), "utf8") : "";
      const after = revise(before, "file");
      discard(before, after);
      save(path, after);
    },
    add: () => inFolder.edit(freePath()),
    rename: (path) => move(path, freePath()),
    renameFolder: (path) => move(dirname(path), freePath().slice(0, -3)),
    remove(path) {
      discard(fs.readFileSync(at(path), "utf8"));
      fs.rmSync(at(path));
    },
    removeFolder(path) {
      if (dirname(path) === ".") return;
      for (const text of Object.values(filesIn(at(dirname(path))))) discard(text);
      fs.rmSync(at(dirname(path)), { recursive: true });
    },
  };
  const all = async (deleted = false) =>
    (await documents.list({ deleted, pageSize: 200 })).items.filter(({ title }) => title !== "keep");
  const inWorkspace = {
    edit: async ({ id }) =>
      documents.update(id, { content: revise((await documents.get(id)).content, "document") }),
    add: ({ id }) =>
      documents.create({
        id: `new${words}`,
        title: name(),
        content: revise("", "document"),
        parentId: pick([id, null]),
      }),
    rename: ({ id }) => documents.update(id, { title: name() }),
    move: async ({ id }) =>
      documents.move(id, { parentId: pick([null, ...(await all()).map((each) => each.id)]) }),
    remove: ({ id }) => documents.delete(id),
    restore: async ({ id }) => documents.restore(pick(await all(true))?.id ?? id),
  };

  async function act(side = random(2) ? inFolder : inWorkspace) {
    const target = side === inFolder ? pick(notes()) : pick(await all());
    const action = target ? pick([...Object.keys(side), "edit", "edit", "edit", "add"]) : "add";
    log.push(`${side === inFolder ? "file" : "document"} ${action} ${target?.title ?? target}`);
    try {
      await side[action](target ?? { id: null });
    } catch (error) {
      // Such as a move under its own child.
      if (error.code !== "invalid_input") throw error;
    }
  }

  /** A new process syncs. Around its nth commit it is killed, or the person does something. */
  async function sync(upset?: "kill" | "act") {
    let commits = upset ? random(6) : -1;
    const isAfter = random(2) === 0;
    let isDead = false;
    const interrupt = async () => {
      if (upset === "act") return act();
      isDead = true;
      throw new Error("Killed");
    };
    const commit = async (...args) => {
      if (isDead) throw new Error("Killed");
      const isDue = commits-- === 0;
      if (isDue && !isAfter) await interrupt();
      const result = await storage.commit(...args);
      if (isDue && isAfter) await interrupt();
      return result;
    };
    log.push(`sync ${upset ?? ""}`);
    const workspace = createAgentDocs({ storage: { ...storage, commit } }).workspace("user");
    const result = await syncFolder(workspace, folder, { source: "vault" }).catch((error) => {
      if (!isDead) throw error;
    });
    if (!upset && result.skipped.length === 0) unsynced.clear();
    return result;
  }

  save("keep.md", "A folder with none of its notes left deletes nothing.\n");
  await sync();
  for (let step = 0; step < steps; step++)
    await (random(4) ? act() : sync(pick(["kill", "kill", "act", undefined])));
  await sync();

  const fail = (fault) => {
    throw new Error(`Seed ${seed}: ${fault}\n${log.join("\n")}`);
  };
  const { created, updated, deleted, skipped } = await sync();
  if (created + updated + deleted + skipped.length > 0)
    fail(`no rest: ${JSON.stringify({ created, updated, deleted, skipped })}`);

  // Each side as a list of "titles from the root: text". A file's name may have gained a number.
  const plain = (path) => path.replace(/\.md$| \(\d+\)/g, "");
  const files = Object.entries(filesIn(folder)).filter(([, text]) => text !== "");
  const onDisk = files.map(([path, text]) => `${plain(path)}: ${text}`).sort();
  const inTree: string[] = [];
  const walk = async (nodes, prefix) => {
    for (const { id, title, children } of nodes) {
      const { content } = await documents.get(id);
      if (content !== "") inTree.push(`${plain(prefix + title)}: ${content}`);
      await walk(children, `${prefix}${title}/`);
    }
  };
  await walk(await documents.tree(), "");
  if (`${onDisk}` !== `${inTree.sort()}`)
    fail(`the sides differ:\n${JSON.stringify(onDisk)}\n${JSON.stringify(inTree)}`);

  let kept = JSON.stringify([files, await person.proposals.list({ pageSize: 200 })]);
  for (const { id } of await all(true)) await documents.restore(id);
  for (const { id, version } of await all())
    for (let each = 1; each <= version; each++) kept += (await person.history.get(id, each)).content;
  const lost = [...saved].filter((word) => !kept.includes(word));
  if (lost.length > 0) fail(`lost ${lost}`);
  return { words: saved.size, proposals: (await person.proposals.list()).total };
}
