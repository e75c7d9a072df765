import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { filesIn, folderWith } from "../../folder/test/support/files.ts";
import { commandSetup } from "./support/command.ts";

function setup() {
  const { docs, workspace, args } = commandSetup();
  const run = (words, input = "", env = {}) =>
    spawnSync(process.execPath, [...args, ...words], { input, env, encoding: "utf8" });
  const propose = async (title, content, changed) => {
    const { id } = await workspace.documents.create({ title, content });
    return workspace.proposals.create(id, { content: changed, baseVersion: 1 });
  };
  const contentOf = async ({ documentId }) => (await workspace.documents.get(documentId)).content;
  const start = (words) => {
    const child = spawn(process.execPath, [...args, ...words]);
    onTestFinished(() => void child.kill());
    let output = "";
    child.stdout.on("data", (text) => (output += text));
    const prints = (pattern) => expect.poll(() => output, { timeout: 20_000 }).toMatch(pattern);
    return { child, prints };
  };
  return { docs, start, workspace, run, propose, contentOf };
}

describe("agent-docs", () => {
  it("imports, searches and exports, and names what it skipped", () => {
    const { run } = setup();
    const notes = { "工作/周报.md": "下周三提交预算报告\r\n" };
    expect(run(["import", folderWith({ ...notes, "old.md": Buffer.from([0xe9]) })])).toMatchObject({
      status: 3,
      stdout: "1 created, 0 updated, 0 unchanged, 1 skipped.\n",
      stderr: expect.stringContaining("Skipped old.md: It is not UTF-8"),
    });
    expect(run(["search", "预算"]).stdout).toMatch(/^周报 .*\n {2}下周三提交预算报告/);
    const out = folderWith();
    expect(JSON.parse(run(["export", out, "--json"]).stdout)).toMatchObject({ created: 1 });
    expect(filesIn(out)).toEqual(notes);
  });

  it("reviews the oldest first: accept, reject with a reason, pick, skip", async () => {
    const { workspace, run, propose, contentOf } = setup();
    const proposals = [];
    for (const title of "ABCDE") proposals.push(await propose(title, "a\n\nsame\n\nb\n", "x\n\nsame\n\ny\n"));
    expect(run(["review"], "\nY\nn\nToo long\np\nn\ny\ns\n").status).toBe(0);
    const decided = await Promise.all(proposals.map(({ id }) => workspace.proposals.get(id)));
    expect(decided.map(({ status }) => status)).toEqual([
      "applied",
      "rejected",
      "partial",
      "pending",
      "pending",
    ]);
    expect(decided[1].reason).toBe("Too long");
    expect(await contentOf(proposals[2])).toBe("a\n\nsame\n\ny\n");
  });

  it("shows why, offers no part of a group, and asks again about a revision", async () => {
    const { workspace, start } = setup();
    const { documents, proposals } = workspace;
    await documents.createAll(["a", "b"].map((id) => ({ id, title: id, content: "old\n" })));
    const group = (content) => ({
      together: ["a", "b"].map((id) => ({
        id,
        what: [{ op: "replaceText", find: "old", content, why: "Stale\n+x" }],
      })),
    });
    const first = await proposals.create(null, group("new"), { summary: "Refresh both" });
    const { child, prints } = start(["review"]);
    await prints(/Summary: Refresh both\nWhy: Stale\\u000a\+x\n.*\[n\]o, \[s\]kip/s);
    await proposals.create(null, group("revised"), { replaces: first.id });
    child.stdin.write("y\n");
    await prints(/revision.*\+revised.*Apply\?/s);
    expect((await documents.get("a")).content).toBe("old\n");
    child.stdin.end("y\n");
    await once(child, "exit");
    expect((await documents.get("b")).content).toBe("revised\n");
  });

  it("keeps to --scope, --role and --under", async () => {
    const { docs, workspace, run, propose } = setup();
    const { id, documentId } = await propose("Inside", "tea\n", "green tea\n");
    await workspace.documents.create({ title: "Outside", content: "tea" });
    for (const scope of ["ann", "bob"])
      await docs.workspace("local", { scope }).memory.remember({ content: `${scope} likes tea` });
    const { stdout } = run(["search", "tea", "--json", "--scope", "ann", "--under", documentId]);
    expect(
      JSON.parse(stdout)
        .map(({ snippet }) => snippet)
        .sort(),
    ).toEqual(["ann likes tea", "tea"]);
    expect(run(["review", "--accept", id, "--role", "suggester"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("may not"),
    });
  });

  it("syncs and watches until it is interrupted", async () => {
    const { workspace, start } = setup();
    const folder = folderWith({ "a.md": "one", "p.png": "" });
    const { child, prints } = start(["sync", folder, "--watch"]);
    await prints("1 created, 0 updated, 0 unchanged, 0 skipped, 1 not Markdown.");
    const [{ id }] = await workspace.documents.tree();
    await workspace.documents.update(id, { content: "two" });
    await prints("1 updated");
    expect(filesIn(folder)["a.md"]).toBe("two");
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([0, null]);
  });

  it("backs up and restores, and restores nothing from a cut file", async () => {
    const { docs, workspace, run, propose } = setup();
    await propose("周报", "a\u2028b\n", "c\n");
    const file = join(folderWith(), "backup.jsonl");
    expect(run(["backup", file]).status).toBe(0);
    const text = readFileSync(file, "utf8");
    expect(run(["restore", "-", "--user", "copy"], text.slice(0, text.lastIndexOf("{"))).status).toBe(1);
    expect(run(["restore", file, "--user", "copy"]).stdout).toMatch(/^1 document/);
    const original = await workspace.export();
    writeFileSync(file, `\ufeff${JSON.stringify(original, null, 2)}`);
    run(["restore", file, "--user", "whole"]);
    for (const user of ["copy", "whole"])
      expect((await docs.workspace(user).export()).documents).toEqual(original.documents);
  });

  it("colours a diff, and shows a document's own control codes as text", async () => {
    const { run, propose } = setup();
    await propose("T\u001b]0;x\u0007\nfake", "old\n", "new\u001b[8m\u009b2K\u202e\u{e0041} hidden\rshown\n");
    const { stdout } = run(["review", "--list"], "", { FORCE_COLOR: "1" });
    expect(stdout).toContain("\u001b[31m-old\u001b[39m");
    expect(stdout).toContain("\u001b[32m+new\\u001b[8m\\u009b2K\\u202e\\udb40\\udc41 hidden");
    expect(stdout).toContain('"T\\u001b]0;x\\u0007\\u000afake"');
    expect(run(["review", "--list"]).stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  });

  it("decides one proposal by its id, and exits with 3 on a conflict", async () => {
    const { workspace, run, propose, contentOf } = setup();
    const proposal = await propose("A", "old\n", "new\n");
    await workspace.documents.update(proposal.documentId, { content: "mine\n" });
    expect(run(["review", "--accept", proposal.id])).toMatchObject({
      status: 3,
      stdout: expect.stringContaining("conflict"),
    });
    expect(await contentOf(proposal)).toBe("mine\n");
  });

  it("explains its use, and makes no database for a mistyped path", () => {
    const { run } = setup();
    expect(run(["import", "-h"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("--overwrite"),
    });
    expect(run(["revew"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no command "revew"'),
    });
    expect(run(["search", "x", "--limit", "ten"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("ten"),
    });
    const db = join(folderWith(), "typo.db");
    expect(run(["review", "--db", db])).toMatchObject({ status: 1, stderr: expect.stringContaining(db) });
    expect(existsSync(db)).toBe(false);
  });

  it("stops serving when its input ends", () => {
    expect(setup().run(["serve", "--folder", folderWith({ "a.md": "a" })])).toMatchObject({
      status: 0,
      stdout: "",
      stderr: "",
    });
  });
});
