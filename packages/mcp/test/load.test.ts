import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { serve } from "@hono/node-server";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { folderWith } from "../../folder/test/support/files.ts";
import { readConfig } from "../src/load/config.ts";
import { loadMcpTools } from "../src/load/load-tools.ts";

const oddServer = join(import.meta.dirname, "support/odd-server.mjs");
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

async function listen(fetch) {
  const http = serve({ fetch, port: 0, hostname: "127.0.0.1" });
  onTestFinished(() => void http.close());
  await once(http, "listening");
  return `http://127.0.0.1:${http.address().port}/mcp`;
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
      servers: {
        files: {
          command: "node",
          args: [script, folder],
          env: { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE ?? null },
        },
      },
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

  it("reports a server that dies later, and keeps its error output from the model", async () => {
    const servers = { odd: odd("plain", ["crash", "echo"]) };
    const { tools, failures } = await load({ servers });
    await expect(call(tools.odd__crash)).rejects.toThrow(/"odd" failed. It stopped with exit code 3.$/);
    await expect(call(tools.odd__echo)).rejects.toThrow("exit code 3");
    expect(failures).toEqual([
      { server: "odd", message: "It stopped with exit code 3. Token sk-123 was refused" },
    ]);
  });

  it("tells the server to stop a call that timed out or was aborted, and no other", async () => {
    const { tools } = await load({ servers: { odd: odd("plain", ["stall", "echo"]) } }, { callTimeout: 500 });
    const turn = new AbortController();
    const inTurn = (tool) => tool.execute({}, { toolCallId: "1", messages: [], abortSignal: turn.signal });
    await inTurn(tools.odd__echo);
    await expect(inTurn(tools.odd__stall)).rejects.toThrow("did not answer within 500 ms");
    const stalled = inTurn(tools.odd__stall);
    setTimeout(() => turn.abort(), 20);
    await expect(stalled).rejects.toMatchObject({ name: "AbortError" });
    const { id, cancelled } = await echo(tools.odd__echo);
    expect(cancelled).toEqual([id - 2, id - 1]);
  });

  it("tells a server of an older protocol over HTTP to stop, too", async () => {
    const received = [];
    const url = await listen(async (request) => {
      if (request.method !== "POST") return new Response(null, { status: 405 });
      const message = await request.json();
      received.push(message);
      const reply = (body) => Response.json({ jsonrpc: "2.0", id: message.id, ...body });
      const serverInfo = { name: "old", version: "1" };
      if (message.method === "initialize")
        return reply({ result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo } });
      if (message.method === "tools/list")
        return reply({ result: { tools: [{ name: "stall", inputSchema: { type: "object" } }] } });
      if (message.method === "tools/call") await once(request.signal, "abort");
      if (message.id === undefined) return new Response(null, { status: 202 });
      return reply({ error: { code: -32601, message: "Method not found" } });
    });
    const { tools } = await load({ servers: { old: { url } } }, { callTimeout: 300 });
    await expect(call(tools.old__stall)).rejects.toThrow("within 300 ms");
    await vi.waitFor(() => expect(received.at(-1).method).toBe("notifications/cancelled"));
    expect(received.at(-1).params.requestId).toBe(received.at(-2).id);
  });

  it("follows an empty cursor, but not for ever", async () => {
    const { tools } = await load({ servers: { a: odd("plain", ["x", "y", "z"]), b: odd("endless", ["x"]) } });
    expect(Object.keys(tools)).toEqual(["a__x", "a__y", "a__z", "b__x"]);
  });

  it("gives a model structured content, and a failure as one", async () => {
    const { tools } = await load({ servers: { odd: odd("plain", ["reply"]) } }, { callTimeout: Infinity });
    const shown = async (result) =>
      tools.odd__reply.toModelOutput({ output: await call(tools.odd__reply, result) });
    const text = (text) => ({ type: "text", text });
    const structuredContent = { degrees: 21 };
    for (const content of [undefined, []])
      expect((await shown({ content, structuredContent })).value).toEqual([text('{"degrees":21}')]);
    expect((await shown({ content: [text("21°")], structuredContent })).value).toEqual([text("21°")]);
    expect(await shown({ content: [text("No city")], isError: true })).toEqual({
      type: "error-text",
      value: "No city",
    });
  });

  it.each([{ timeOut: 5 }, { callTimeout: "5" }])("refuses the options %j", async (options) => {
    const refusal = { code: "invalid_input", message: expect.stringContaining(Object.keys(options)[0]) };
    await expect(loadMcpTools({ servers: {} }, options)).rejects.toMatchObject(refusal);
  });

  it("leaves no child or grandchild after close or a start that hangs, even one that ignores SIGTERM", async () => {
    const [PID_FILE, hung] = ["pids", "hung"].map((name) => join(folderWith(), name));
    const { close, failures } = await load({
      servers: { direct: odd("stubborn", ["a"], { PID_FILE }), npx: odd("wrapper", ["a"], { PID_FILE }) },
    });
    expect(running(PID_FILE)).toHaveLength(3);
    const [slow] = await Promise.all([
      load({ servers: { slow: odd("hangs", [], { PID_FILE: hung }) } }, { timeout: 500 }),
      close(),
    ]);
    expect([running(PID_FILE), running(hung), failures]).toEqual([[], [], []]);
    expect(slow.failures).toEqual([{ server: "slow", message: "It did not answer within 500 ms." }]);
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
    const url = await listen(fetch);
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
    const [server] = await readConfig(fileWith(content));
    expect(server.read().env).toEqual({ CITY: "北京" });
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

  it("runs an editor's servers as the editor does", async () => {
    const env = { A: null, HOME: null, PATHS: `\${workspaceFolderBasename}\${pathSeparator}a\${/}b` };
    const servers = {
      here: { ...odd("plain", ["echo", "~/notes"], env), envFile: ".env" },
      home: { ...odd("plain"), cwd: "~" },
      lost: { ...odd("plain"), cwd: "gone" },
    };
    const folder = folderWith({
      ".vscode/mcp.json": JSON.stringify({ servers, inputs: [] }),
      ".env": "A=1\nB=2",
    });
    const { tools, failures } = await load(join(folder, ".vscode/mcp.json"));
    const here = await echo(tools.here__echo);
    expect(here).toMatchObject({ cwd: folder, args: ["echo", `${homedir()}/notes`] });
    expect(here.env).toMatchObject({ B: "2", PATHS: [basename(folder), "a", "b"].join(sep) });
    expect([here.env.A, here.env.HOME]).toEqual([undefined, undefined]);
    expect((await echo(tools.home__echo)).cwd).toBe(homedir());
    expect(failures).toEqual([{ server: "lost", message: expect.stringContaining(join(folder, "gone")) }]);
  });

  it.each([
    ["", /is empty/],
    ["// None yet\n", /is empty/],
    ['```json\n{ "servers": {} }\n```', /line 1.*code fence/],
    ["{\n“servers”: {} }", /line 2.*straight quotes/],
    ['{ "servers"：{} }', /line 1.*"："/],
    ['{ "servers": { "a": {} "b": {} } }', /line 1.*comma expected/],
    ['{\n"servers": { "a": { "command": "C:\\Program Files\\a.exe" } } }', /line 2 .*backslash twice/],
    ['{ "tools": {} }', /no "servers" or "mcpServers"/],
    [Buffer.from('{ "servers": { "caf\xe9": {} } }', "latin1"), /not UTF-8/],
  ])("names the fault in a bad file (%#)", async (content, message) => {
    const refusal = { code: "invalid_input", message: expect.stringMatching(message) };
    await expect(loadMcpTools(fileWith(content))).rejects.toMatchObject(refusal);
  });
});
