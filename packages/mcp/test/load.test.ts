import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { serve } from "@hono/node-server";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { loadMcpTools } from "../src/load/load-tools.ts";
import { folderWith } from "./support/files.ts";

const oddServer = join(import.meta.dirname, "support/odd-server.ts");
const odd = (mode, names = ["echo"], env = {}) => ({
  command: process.execPath,
  args: [oddServer, mode, ...names],
  env,
});

async function load(config, options?) {
  const loaded = await loadMcpTools(config, options);
  onTestFinished(loaded.close);
  return loaded;
}

const call = (tool, input = {}) => tool.execute(input, { toolCallId: "1", messages: [] });
const echo = async (tool) => JSON.parse((await call(tool)).content[0].text);

/** A process that has ended but is not yet reaped counts as gone. */
const running = (pidFile) =>
  readFileSync(pidFile, "utf8")
    .trim()
    .split("\n")
    .filter((pid) =>
      /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout),
    );

describe("loadMcpTools", () => {
  it("gives a model the tools of the official filesystem server", async () => {
    const folder = folderWith({ "note.txt": "预算\u2028approved" });
    const script = createRequire(import.meta.url).resolve(
      "@modelcontextprotocol/server-filesystem/dist/index.js",
    );
    const { tools, failures } = await load({
      servers: { files: { command: "node", args: [script, folder] } },
    });
    expect(failures).toEqual([]);

    const step = (content, unified) => ({
      content: [content],
      finishReason: { unified, raw: unified },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    });
    const input = JSON.stringify({ path: join(folder, "note.txt") });
    const steps = [
      step({ type: "tool-call", toolCallId: "1", toolName: "files__read_text_file", input }, "tool-calls"),
      step({ type: "text", text: "Done." }, "stop"),
    ];
    const model = new MockLanguageModelV3({ doGenerate: async () => steps.shift() });
    await generateText({ model, tools, prompt: "Read the note.", stopWhen: stepCountIs(2) });
    expect(JSON.stringify(model.doGenerateCalls[1].prompt.at(-1))).toContain("预算\u2028approved");
  });

  it("reports each server that is missing, wrong or dies, and loads the rest", async () => {
    const { tools, failures } = await load({
      mcpServers: {
        missing: { command: "agent-docs-no-such-program" },
        dies: odd("dies"),
        wrong: { args: ["x"] },
        off: { ...odd("dies"), disabled: true },
        chatty: odd("chatty"),
        modern: odd("modern"),
      },
    });
    expect(Object.keys(tools)).toEqual(["chatty__echo", "modern__echo"]);
    expect(failures).toEqual([
      { server: "missing", message: expect.stringContaining('"agent-docs-no-such-program" was not found') },
      { server: "dies", message: "It stopped with exit code 7. API_KEY is not set" },
      { server: "wrong", message: expect.stringContaining('expected a "command"') },
    ]);
  });

  it("gives up on a server that hangs, and ends it", async () => {
    const PID_FILE = join(folderWith(), "pids");
    const { failures } = await load({ servers: { slow: odd("hangs", [], { PID_FILE }) } }, { timeout: 500 });
    expect(failures).toEqual([{ server: "slow", message: "It did not answer within 500 ms." }]);
    expect(running(PID_FILE)).toEqual([]);
  });

  it("fails a call that stalls, and reports a server that dies later", async () => {
    const servers = { odd: odd("plain", ["stall", "crash", "echo"]) };
    const { tools, failures } = await load({ servers }, { callTimeout: 1000 });
    await expect(call(tools.odd__stall)).rejects.toThrow("did not answer within 1000 ms");
    await expect(call(tools.odd__crash)).rejects.toThrow('"odd" failed. It stopped with exit code 3');
    await expect(call(tools.odd__echo)).rejects.toThrow("exit code 3");
    expect(failures).toEqual([{ server: "odd", message: "It stopped with exit code 3." }]);
  });

  it("leaves no child or grandchild after close, even one that ignores SIGTERM", async () => {
    const PID_FILE = join(folderWith(), "pids");
    const { close, failures } = await load({
      servers: { direct: odd("stubborn", ["a"], { PID_FILE }), npx: odd("wrapper", ["a"], { PID_FILE }) },
    });
    expect(running(PID_FILE)).toHaveLength(3);
    await close();
    expect(running(PID_FILE)).toEqual([]);
    expect(failures).toEqual([]);
  });

  it("ends the servers when the host is interrupted before close", async () => {
    const PID_FILE = join(folderWith(), "pids");
    const script = `
      import { loadMcpTools } from ${JSON.stringify(new URL("../src/load/load-tools.ts", import.meta.url))};
      await loadMcpTools(${JSON.stringify({ servers: { a: odd("stubborn", ["a"], { PID_FILE }) } })});
      process.kill(process.pid, "SIGINT");`;
    const host = spawnSync(process.execPath, [
      "--conditions=@agent-docs/source",
      "--input-type=module",
      "-e",
      script,
    ]);
    expect(host.signal).toBe("SIGINT");
    await vi.waitFor(() => expect(running(PID_FILE)).toEqual([]));
  });

  it("uses no shell, and keeps the host's secrets from the server", async () => {
    vi.stubEnv("HOST_SECRET", "hunter2");
    const marker = join(folderWith(), "ran");
    const args = ["echo", `$(touch ${marker})`, "a b; c", "$HOME"];
    const { tools } = await load({ servers: { odd: odd("plain", args, { PORT: 8080 }) } });
    const seen = await echo(tools.odd__echo);
    expect(seen.args).toEqual(args);
    expect(seen.env).toMatchObject({ PORT: "8080", PATH: process.env.PATH });
    expect(seen.env).not.toHaveProperty("HOST_SECRET");
    expect(existsSync(marker)).toBe(false);
  });

  it("gives every tool a valid name of its own, whatever else loads", async () => {
    const awkward = ["a.b", "a/b", "a_b", "读取", "写入", `${"x".repeat(90)}1`, `${"x".repeat(90)}2`, "b__c"];
    const servers = {
      a: odd("plain", [...awkward, "document"]),
      a__b: odd("plain", ["c"]),
      "1 号": odd("plain"),
    };
    const { tools } = await load({ servers }, { reserved: ["a__document"] });
    const names = Object.keys(tools);
    for (const name of names) expect(name).toMatch(/^[a-zA-Z][\w-]{0,63}$/);
    expect(names).not.toContain("a__document");
    const reached = await Promise.all(names.map(async (name) => (await echo(tools[name])).tool));
    expect(reached).toEqual([...awkward, "document", "c", "echo"]);
    expect(names).toContain(Object.keys((await load({ servers: { a__b: servers.a__b } })).tools)[0]);
  });

  it("gives a model an image in the form that the installed ai takes", async () => {
    const { tools } = await load({ servers: { odd: odd("plain") } });
    const output = { content: [{ type: "image", data: "AAAA", mimeType: "image/png" }] };
    const shown = async () => (await tools.odd__echo.toModelOutput({ output })).value;
    expect(await shown()).toEqual([
      { type: "file", mediaType: "image/png", data: { type: "data", data: "AAAA" } },
    ]);
    vi.doMock("ai", () => import("ai-6"));
    onTestFinished(() => void vi.doUnmock("ai"));
    expect(await shown()).toEqual([{ type: "image-data", mediaType: "image/png", data: "AAAA" }]);
  });

  it("loads a url entry, with its headers", async () => {
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name: "remote", version: "1" });
      server.registerTool("ping", {}, () => ({ content: [{ type: "text", text: "pong" }] }));
      return server;
    });
    const fetch = (request) =>
      request.headers.get("authorization") === "Bearer t"
        ? handler.fetch(request)
        : new Response("", { status: 403 });
    const http = serve({ fetch, port: 0, hostname: "127.0.0.1" });
    onTestFinished(() => void http.close());
    await once(http, "listening");
    const url = `http://127.0.0.1:${http.address().port}/mcp`;
    const { tools, failures } = await load({
      servers: { remote: { url, headers: { Authorization: "Bearer t" } }, anonymous: { type: "http", url } },
    });
    expect((await call(tools.remote__ping)).content).toEqual([{ type: "text", text: "pong" }]);
    expect(failures).toEqual([{ server: "anonymous", message: expect.stringContaining("403") }]);
  });
});

describe("mcp.json", () => {
  const clean = JSON.stringify({ servers: { odd: odd("plain", ["echo"], { CITY: "北京" }) } }, null, "\t");
  const fileWith = (content) => join(folderWith({ "mcp.json": content }), "mcp.json");

  it.each([
    ["a byte order mark and CRLF", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
    ["comments and a trailing comma", `// Servers\n${clean.replace(/\n}$/, ", /* none else */\n}")}`],
    ["PowerShell's UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
  ])("is read with %s", async (_, content) => {
    const { tools } = await load(fileWith(content));
    expect((await echo(tools.odd__echo)).env.CITY).toBe("北京");
  });

  it("is found by its URL, and reads an envFile beneath env", async () => {
    const server = { ...odd("plain", ["echo"], { B: "own" }), envFile: `\${workspaceFolder}/.env` };
    const folder = folderWith({
      "mcp.json": JSON.stringify({ servers: { odd: server, lost: { ...server, envFile: "missing.env" } } }),
      ".env": "\ufeffA=1\r\nB=2\r\n",
    });
    const { tools, failures } = await load(pathToFileURL(join(folder, "mcp.json")));
    expect((await echo(tools.odd__echo)).env).toMatchObject({ A: "1", B: "own" });
    expect(failures).toEqual([{ server: "lost", message: expect.stringContaining("missing.env") }]);
  });

  it("fills in variables, and fails only the server whose variable has no value", async () => {
    vi.stubEnv("TOKEN", "$&");
    const variable = (name) => `\${${name}}`;
    const env = { A: variable("env:TOKEN"), B: variable("UNSET:-b"), C: variable("workspaceFolder") };
    const servers = { odd: odd("plain", ["echo"], env), asks: odd("plain", [variable("input:key")]) };
    const folder = folderWith({ ".vscode/mcp.json": JSON.stringify({ servers }) });
    const { tools, failures } = await load(join(folder, ".vscode/mcp.json"));
    expect((await echo(tools.odd__echo)).env).toMatchObject({ A: "$&", B: "b", C: folder });
    expect(failures).toEqual([{ server: "asks", message: expect.stringContaining("input:key") }]);
  });

  it.each([
    ['{\n"servers": { "a": { "command": "C:\\Program Files\\a.exe" } } }', /line 2 .*backslash twice/],
    ['{ "tools": {} }', /no "servers" or "mcpServers"/],
    [Buffer.from('{ "servers": { "caf\xe9": {} } }', "latin1"), /not UTF-8/],
  ])("names the fault in a bad file (%#)", async (content, message) => {
    const refusal = { code: "invalid_input", message: expect.stringMatching(message) };
    await expect(loadMcpTools(fileWith(content))).rejects.toMatchObject(refusal);
  });
});
