import { bindTools, createTools } from "@agent-docs/core";
import { createMCPClient, ElicitationRequestSchema } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { asSchema } from "ai";
import { describe, expect, it, onTestFinished } from "vitest";
import { createMcpServer } from "../src/index.ts";
import { commandSetup } from "./support/command.ts";

const capabilitiesFor = (answer) => (answer ? { elicitation: {} } : {});

async function official(transport, answer, options = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: capabilitiesFor(answer), ...options },
  );
  if (answer) client.setRequestHandler("elicitation/create", (request) => answer(request.params));
  await client.connect(transport);
  return Object.assign(client, { instructions: client.getInstructions() });
}

const stdio = (args) => new StdioClientTransport({ command: process.execPath, args });
const clients = {
  "the official client": (args, answer) => official(stdio(args), answer),
  "the official client on the 2026 protocol": (args, answer) =>
    official(stdio(args), answer, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  "@ai-sdk/mcp": async (args, answer) => {
    const transport = new Experimental_StdioMCPTransport({ command: process.execPath, args });
    const client = await createMCPClient({ transport, capabilities: capabilitiesFor(answer) });
    if (answer) client.onElicitationRequest(ElicitationRequestSchema, (request) => answer(request.params));
    return client;
  },
};

async function session(connect, answer?) {
  const { workspace, args } = commandSetup();
  const { id } = await workspace.documents.create({ title: "Plan", content: "Meet at 3\n" });
  await workspace.memory.remember({ content: "Likes green tea" });
  const client = await connect([...args, "serve"], answer, workspace);
  onTestFinished(() => client.close());
  const call = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return { text: content[0].text, isError };
  };
  const edit = async (content) => {
    const [, nodeRef] = (await call("getDocText", { docId: id })).text.match(/^#(\d+[a-z]{3})$/m);
    return JSON.parse((await call("updateNodes", { docId: id, nodeRef, content })).text);
  };
  const content = async () => (await workspace.documents.get(id)).content;
  return { workspace, client, id, call, edit, content };
}

describe.each(Object.entries(clients))("the command, with %s", (_, connect) => {
  it("lists the tools, reads, and edits with accept and with decline", async () => {
    const questions = [];
    const answers = [{ action: "accept", content: {} }, { action: "decline" }];
    const { workspace, client, edit, content } = await session(connect, ({ message }) => {
      questions.push(message);
      return answers.shift();
    });

    const { tools } = await client.listTools();
    const ours = createTools(workspace);
    expect(tools.map((tool) => tool.name)).toEqual(Object.keys(ours));
    for (const { name, description, inputSchema } of tools) {
      expect(description).toBe(ours[name].description);
      // The AI SDK closes each object, and changes nothing else.
      const opened = (schema) =>
        JSON.stringify([schema.properties, schema.required]).replaceAll(',"additionalProperties":false', "");
      expect(opened(inputSchema)).toBe(opened(await asSchema(ours[name].inputSchema).jsonSchema));
    }

    expect(await edit("Meet at 4")).toMatchObject({ success: true, status: "applied" });
    expect(questions[0]).toMatch(/^Edit "Plan"\?.*^-Meet at 3\n\+Meet at 4/ms);
    expect(await edit("Meet at 5")).toMatchObject({ success: false, status: "rejected" });
    expect(await content()).toBe("Meet at 4\n");
    expect((await workspace.proposals.list()).items.map(({ status }) => status)).toEqual([
      "rejected",
      "applied",
    ]);
  });

  it("leaves a pending proposal when the client cannot ask, and serves the memory", async () => {
    const { workspace, client, call, edit, content } = await session(connect);
    const { status, proposalId } = await edit("Meet at 4");
    expect([status, await content()]).toEqual(["pending", "Meet at 3\n"]);
    await workspace.proposals.accept(proposalId);
    expect(await content()).toBe("Meet at 4\n");

    expect(client.instructions).toMatch(/<memory>.*Likes green tea/s);
    await call("remember", { content: "住在杭州" });
    const [{ uri }] = (await client.listResources()).resources;
    expect((await client.readResource({ uri })).contents[0].text).toContain("住在杭州");
  });
});

describe("createMcpServer", () => {
  const inProcess = (options?) => async (_, answer, workspace) => {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await (await createMcpServer(workspace, options)).connect(far);
    return official(near, answer);
  };

  it("leaves the proposal pending when the question is dismissed", async () => {
    const { edit, content } = await session(inProcess(), () => ({ action: "cancel" }));
    expect([(await edit("Meet at 4")).status, await content()]).toEqual(["pending", "Meet at 3\n"]);
  });

  it("rejects when the box is unticked, and tells the model why", async () => {
    const { edit } = await session(inProcess(), () => ({
      action: "accept",
      content: { approve: false, reason: "Too late" },
    }));
    expect(await edit("Meet at 9")).toMatchObject({
      status: "rejected",
      message: expect.stringContaining("Too late"),
    });
  });

  it("keeps what a person wrote while the question was open", async () => {
    const { workspace, id, edit, content } = await session(inProcess(), async () => {
      await workspace.documents.update(id, { content: "Meet at noon\n" });
      return { action: "accept", content: {} };
    });
    expect([(await edit("Meet at 4")).status, await content()]).toEqual(["conflict", "Meet at noon\n"]);
  });

  it("reports a decision that was made elsewhere meanwhile", async () => {
    const { workspace, edit } = await session(inProcess(), async () => {
      await workspace.proposals.reject((await workspace.proposals.list()).items[0].id);
      return { action: "accept", content: {} };
    });
    expect((await edit("Meet at 4")).status).toBe("rejected");
  });

  it("never asks about a diff that it cannot show whole, or shows one with escape codes", async () => {
    const questions = [];
    const { edit } = await session(inProcess(), ({ message }) => {
      questions.push(message);
      return { action: "decline" };
    });
    expect((await edit("word ".repeat(20_000))).status).toBe("pending");
    await edit("a\u001b[8mb");
    expect(questions).toEqual([expect.stringContaining("+a\\u001b[8mb")]);
  });

  it("takes the options of createTools, and answers a bad call with a refusal", async () => {
    const options = { readOnly: true, prefix: "kb_" };
    const { workspace, client, call } = await session(inProcess(options));
    const names = (await client.listTools()).tools.map((tool) => tool.name);
    expect(names).toEqual(bindTools(workspace, options).map((tool) => tool.name));
    expect(names).not.toContain("kb_editDocument");
    const { text, isError } = await call("kb_getDocText", { docId: 7.5, from: {} });
    expect([isError, JSON.parse(text).code]).toEqual([true, "invalid_input"]);
  });
});
