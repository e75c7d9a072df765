// A small MCP server that misbehaves as its first argument says. It lists the tools named after that.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [mode, ...names] = process.argv.slice(2);
const { PID_FILE } = process.env;
if (PID_FILE) appendFileSync(PID_FILE, `${process.pid}\n`);

if (mode === "stubborn" || mode === "hangs") {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}
if (mode === "wrapper")
  spawn(process.execPath, [import.meta.filename, "stubborn", ...names], { stdio: "inherit" });
if (mode === "dies") {
  console.error("API_KEY is not set");
  process.exit(7);
}
if (mode === "chatty") console.log('Starting up…\n{"level":"info"}');

const cancelled = [];
if (mode !== "wrapper" && mode !== "hangs") {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    const send = (body) => console.log(JSON.stringify({ jsonrpc: "2.0", id, ...body }));
    if (method === "initialize" && mode === "modern") {
      send({ error: { code: -32022, message: "Unsupported protocol version" } });
    } else if (method === "initialize") {
      const serverInfo = { name: "odd", version: "1" };
      send({ result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
    } else if (method === "server/discover") {
      if (mode !== "modern") process.exit(1);
      send({
        result: { resultType: "complete", supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
      });
    } else if (method === "tools/list") {
      // The first cursor is the empty string. An "endless" server also sends that after its last page.
      const index = params?.cursor === undefined ? 0 : Math.min(params.cursor.length + 1, names.length - 1);
      const nextCursor = index + 1 < names.length ? "x".repeat(index) : mode === "endless" ? "" : undefined;
      const tools = [{ name: names[index], inputSchema: { type: "object" } }];
      send({ result: { resultType: "complete", tools, nextCursor } });
    } else if (method === "notifications/cancelled") {
      cancelled.push(params.requestId);
    } else if (method === "tools/call" && params.name === "reply") {
      send({ result: params.arguments });
    } else if (method === "tools/call" && params.name === "crash") {
      console.error("Token sk-123 was refused");
      process.exit(3);
    } else if (method === "tools/call" && params.name !== "stall") {
      const text = JSON.stringify({
        tool: params.name,
        args: names,
        env: process.env,
        cwd: process.cwd(),
        id,
        cancelled,
      });
      send({ result: { resultType: "complete", content: [{ type: "text", text }] } });
    }
  }
}
