import type { McpServerOptions } from "../server/server.ts";
import { type Command, exitCodes } from "./command.ts";

export const serve: Command = {
  summary: "Serve the workspace to an MCP client over stdio",
  flags: {
    include: { value: "NAMES", help: "Only these tools and groups, with commas between" },
    "read-only": { help: "Only the tools that change nothing" },
    prefix: { value: "TEXT", help: "Put this before each tool's name" },
    "memory-budget": { value: "TOKENS", help: "How much memory to give the agent (2000)" },
    locale: { value: "TAG", help: "For dates and the memory's instruction, such as zh-CN" },
    "time-zone": { value: "ZONE", help: "Such as Asia/Shanghai" },
  },
  async run({ has, text, count, open }) {
    const options = {
      include: text("include")
        ?.split(",")
        .map((name) => name.trim()),
      readOnly: has("read-only"),
      prefix: text("prefix"),
      memoryBudget: count("memory-budget"),
      locale: text("locale"),
      timeZone: text("time-zone"),
    };
    // The other commands start faster without the MCP library.
    const { serveMcp } = await import("../server/server.ts");
    serveMcp(open({ create: true, actor: "mcp" }), options as McpServerOptions);
    if (process.stdin.isTTY) console.error("Waiting for an MCP client on standard input. Ctrl+C stops.");
    await new Promise((resolve) => process.once("beforeExit", resolve));
    return exitCodes.done;
  },
};
