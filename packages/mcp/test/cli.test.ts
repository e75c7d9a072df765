import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { filesIn, folderWith } from "../../folder/test/support/files.ts";
import { main } from "../src/cli/main.ts";
import { commandSetup } from "./support/command.ts";

/** Runs the command in this process, on streams of its own. */
function launch(args) {
  const stdin = new PassThrough();
  const output = { stdout: "", stderr: "" };
  const spies = [
    vi.spyOn(process, "stdin", "get").mockReturnValue(stdin),
    vi.spyOn(process.stdout, "write").mockImplementation((text) => (output.stdout += text)),
    vi.spyOn(console, "log").mockImplementation((text = "") => (output.stdout += `${text}\n`)),
    vi.spyOn(console, "error").mockImplementation((text) => (output.stderr += `${text}\n`)),
  ];
  const ended = main(args).finally(() => {
    for (const spy of spies) spy.mockRestore();
  });
  return { stdin, output, ended };
}

const prints = (output, pattern) => expect.poll(() => output.stdout, { timeout: 20_000 }).toMatch(pattern);

function setup() {
  const { docs, workspace, db, args } = commandSetup();
  vi.stubEnv("FORCE_COLOR", "0");
  vi.stubEnv("NO_COLOR", undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  const start = (words) => launch(["--db", db, ...words]);
  const run = async (words, input = "") => {
    const { stdin, output, ended } = start(words);
    stdin.end(input);
    return { status: await ended, ...output };
  };
  const propose = async (title, content, changed) => {
    const { id } = await workspace.documents.create({ title, content });
    return workspace.proposals.create(id, { content: changed, baseVersion: 1 });
  };
  const contentOf = async ({ documentId }) => (await workspace.documents.get(documentId)).content;
  return { docs, args, start, workspace, run, propose, contentOf };
}

describe("agent-docs", () => {
  it("imports, searches and exports, and names what it skipped", async () => {
    const { run } = setup();
    const notes = { "工作/周报.md": "下周三提交预算报告\r\n" };
    expect(await run(["import", folderWith({ ...notes, "old.md": Buffer.from([0xe9]) })])).toMatchObject({
      status: 3,
      stdout: "1 created, 0 updated, 0 unchanged, 1 skipped.\n",
      stderr: expect.stringContaining("Skipped old.md: It is not UTF-8"),
    });
    expect((await run(["search", "预算"])).stdout).toMatch(/^周报 .*\n {2}下周三提交预算报告/);
    const out = folderWith();
    expect(JSON.parse((await run(["export", out, "--json"])).stdout)).toMatchObject({ created: 1 });
    expect(filesIn(out)).toEqual(notes);
  });

  it("reviews the oldest first: accept, reject with a reason, pick, skip", async () => {
    const { workspace, run, propose, contentOf } = setup();
    const proposals = [];
    for (const title of "ABCDE") proposals.push(await propose(title, "a\n\nsame\n\nb\n", "x\n\nsame\n\ny\n"));
    expect((await run(["review"], "\nY\nn\nToo long\np\nn\ny\ns\n")).status).toBe(0);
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
    const { stdin, output, ended } = start(["review"]);
    await prints(output, /Summary: Refresh both\nWhy: Stale\\u000a\+x\n.*\[n\]o, \[s\]kip/s);
    await proposals.create(null, group("revised"), { replaces: first.id });
    stdin.write("y\n");
    await prints(output, /revision.*\+revised.*Apply\?/s);
    expect((await documents.get("a")).content).toBe("old\n");
    stdin.end("y\n");
    await ended;
    expect((await documents.get("b")).content).toBe("revised\n");
  });

  it("keeps to --scope, --role and --under", async () => {
    const { docs, workspace, run, propose } = setup();
    const { id, documentId } = await propose("Inside", "tea\n", "green tea\n");
    await workspace.documents.create({ title: "Outside", content: "tea" });
    for (const scope of ["ann", "bob"])
      await docs.workspace("local", { scope }).memory.remember({ content: `${scope} likes tea` });
    const { stdout } = await run(["search", "tea", "--json", "--scope", "ann", "--under", documentId]);
    expect(
      JSON.parse(stdout)
        .map(({ snippet }) => snippet)
        .sort(),
    ).toEqual(["ann likes tea", "tea"]);
    expect(await run(["review", "--accept", id, "--role", "suggester"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("may not"),
    });
  });

  it("syncs and watches until it is interrupted", async () => {
    const { workspace, args } = setup();
    const folder = folderWith({ "a.md": "one", "p.png": "" });
    const child = spawn(process.execPath, [...args, "sync", folder, "--watch"]);
    onTestFinished(() => void child.kill());
    const output = { stdout: "" };
    child.stdout.on("data", (text) => (output.stdout += text));
    await prints(output, "1 created, 0 updated, 0 unchanged, 0 skipped, 1 not Markdown.");
    const [{ id }] = await workspace.documents.tree();
    await workspace.documents.update(id, { content: "two" });
    await prints(output, "1 updated");
    expect(filesIn(folder)["a.md"]).toBe("two");
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([0, null]);
  });

  it("backs up and restores, and restores nothing from a cut file", async () => {
    const { docs, workspace, run, propose } = setup();
    await propose("周报", "a\u2028b\n", "c\n");
    const file = join(folderWith(), "backup.jsonl");
    expect((await run(["backup", file])).status).toBe(0);
    const text = readFileSync(file, "utf8");
    expect((await run(["restore", "-", "--user", "copy"], text.slice(0, text.lastIndexOf("{")))).status).toBe(
      1,
    );
    expect((await run(["restore", file, "--user", "copy"])).stdout).toMatch(/^1 document/);
    const original = await workspace.export();
    writeFileSync(file, `\ufeff${JSON.stringify(original, null, 2)}`);
    await run(["restore", file, "--user", "whole"]);
    for (const user of ["copy", "whole"])
      expect((await docs.workspace(user).export()).documents).toEqual(original.documents);
  });

  it("colours a diff, and shows a document's own control codes as text", async () => {
    const { run, propose } = setup();
    await propose("T\u001b]0;x\u0007\nfake", "old\n", "new\u001b[8m\u009b2K\u202e\u{e0041} hidden\rshown\n");
    expect((await run(["review", "--list"])).stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    vi.stubEnv("FORCE_COLOR", "1");
    const { stdout } = await run(["review", "--list"]);
    expect(stdout).toContain("\u001b[31m-old\u001b[39m");
    expect(stdout).toContain("\u001b[32m+new\\u001b[8m\\u009b2K\\u202e\\udb40\\udc41 hidden");
    expect(stdout).toContain('"T\\u001b]0;x\\u0007\\u000afake"');
  });

  it("decides one proposal by its id, and exits with 3 on a conflict", async () => {
    const { workspace, run, propose, contentOf } = setup();
    const proposal = await propose("A", "old\n", "new\n");
    await workspace.documents.update(proposal.documentId, { content: "mine\n" });
    expect(await run(["review", "--accept", proposal.id])).toMatchObject({
      status: 3,
      stdout: expect.stringContaining("conflict"),
    });
    expect(await contentOf(proposal)).toBe("mine\n");
  });

  it("explains its use, and makes no database for a mistyped path", async () => {
    const { run } = setup();
    expect(await run(["import", "-h"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("--overwrite"),
    });
    expect(await run(["revew"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no command "revew"'),
    });
    expect(await run(["search", "x", "--limit", "ten"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("ten"),
    });
    const db = join(folderWith(), "typo.db");
    expect(await run(["review", "--db", db])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(db),
    });
    expect(existsSync(db)).toBe(false);
  });

  it("ends its process with the exit code, and stops serving when its input ends", () => {
    const { args } = setup();
    const run = (...words) => spawnSync(process.execPath, [...args, ...words], { encoding: "utf8" });
    expect(run("serve", "--folder", folderWith({ "a.md": "a" }))).toMatchObject({
      status: 0,
      stdout: "",
      stderr: "",
    });
    expect(run("revew").status).toBe(2);
  });
});
