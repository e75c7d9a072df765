import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { allTools, bindTools, createTools } from "@agent-docs/core";
import { createMCPClient, ElicitationRequestSchema } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { asSchema } from "ai";
import { describe, expect, it, onTestFinished } from "vitest";
import { filesIn, folderWith } from "../../folder/test/support/files.ts";
import { createMcpServer } from "../src/index.ts";
import { commandSetup } from "./support/command.ts";

const yes = { action: "accept", content: { approve: true } };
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

const env = { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE };
const stdio = (args) => new StdioClientTransport({ command: process.execPath, args, env });
const clients = {
  "the official client": (args, answer) => official(stdio(args), answer),
  "the official client on the 2026 protocol": (args, answer) =>
    official(stdio(args), answer, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  "@ai-sdk/mcp": async (args, answer) => {
    const transport = new Experimental_StdioMCPTransport({ command: process.execPath, args, env });
    const client = await createMCPClient({ transport, capabilities: capabilitiesFor(answer) });
    if (answer) client.onElicitationRequest(ElicitationRequestSchema, (request) => answer(request.params));
    return client;
  },
};

async function session(connect, answer?) {
  const { docs, workspace, args } = commandSetup();
  const { id } = await workspace.documents.create({ title: "Plan", content: "Meet at 3\n" });
  await workspace.memory.remember({ content: "Likes green tea" });
  const client = await connect([...args, "serve"], answer, docs);
  onTestFinished(() => client.close());
  const call = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return { text: content[0].text, isError };
  };
  const edit = async (content, extra = {}) => {
    const [ref] = (await call("getDocText", { docId: id })).text.match(/^\d+[a-z]{3}(?= )/m);
    const edits = [{ op: "update", ref, content, why: "It clashes" }];
    return JSON.parse((await call("editDocument", { docId: id, edits, summary: "Move it", ...extra })).text);
  };
  const content = async () => (await workspace.documents.get(id)).content;
  return { workspace, client, id, call, edit, content };
}

describe.each(Object.entries(clients))("the command, with %s", (_, connect) => {
  it("lists the tools, reads, and edits with accept and with decline", async () => {
    const questions = [];
    const answers = [yes, { action: "decline" }];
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
    expect(questions[0]).toMatch(
      /^Edit "Plan"\?\nSummary: Move it\nWhy: It clashes\n.*^-Meet at 3\n\+Meet at 4/ms,
    );
    expect(await edit("Meet at 5")).toMatchObject({ success: false, status: "rejected" });
    expect(await content()).toBe("Meet at 4\n");
    expect((await workspace.proposals.list()).items.map(({ status }) => status)).toEqual([
      "rejected",
      "applied",
    ]);
  });

  it("leaves a pending proposal when the client cannot ask, and serves the memory", async () => {
    const { workspace, client, call, edit, content } = await session(connect);
    const { status, proposalId, message } = await edit("Meet at 4");
    expect(message).toMatch(/agent-docs review --db \S+agent\.db$/);
    expect([status, await content()]).toEqual(["waiting", "Meet at 3\n"]);
    await workspace.proposals.accept(proposalId);
    expect(await content()).toBe("Meet at 4\n");

    expect(client.instructions).toMatch(/<memory>.*Likes green tea/s);
    await call("remember", { content: "住在杭州" });
    const [{ uri }] = (await client.listResources()).resources;
    expect((await client.readResource({ uri })).contents[0].text).toContain("住在杭州");
  });
});

it("serves a folder: the agent reads what is on disk, and its accepted edit is there when the tool returns", async () => {
  const folder = folderWith({ "Trip.md": "Leave on Monday\r\n\r\nBy train\r\n", "Log.md": "[[Trip]]\n" });
  const file = join(folder, "Trip.md");
  const { call } = await session(
    (args, answer) => official(stdio([...args, "--folder", folder]), answer),
    () => {
      if (filesIn(folder)["Trip.md"].includes("train"))
        writeFileSync(file, "Leave on Friday\r\n\r\nBy boat\r\n");
      return yes;
    },
  );
  expect((await call("getDocText", { docId: "Trip" })).text).toContain("Monday");
  writeFileSync(file, "Leave on Friday\r\n\r\nBy train\r\n");
  expect((await call("getDocText", { docId: "Trip" })).text).toContain("Friday");
  await call("editDocument", {
    docId: "Trip",
    edits: [{ op: "replaceText", find: "Friday", content: "Sunday" }],
  });
  expect(readFileSync(file, "utf8")).toBe("Leave on Sunday\r\n\r\nBy boat\r\n");
  await call("document", { action: "update", docId: "Trip", title: "Voyage" });
  expect(filesIn(folder)).toEqual({
    "Voyage.md": expect.any(String),
    "Log.md": "[[Voyage]]\n",
    "Plan.md": "Meet at 3\n",
  });
});

describe("createMcpServer", () => {
  const inProcess = (options?, limits?) => async (_, answer, docs) => {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await (await createMcpServer(docs.workspace("local", limits), options)).connect(far);
    return official(near, answer);
  };

  it("names no file of the folder to an agent that is limited to a subtree", async () => {
    const { docs, workspace } = commandSetup();
    const { id: under } = await workspace.documents.create({ title: "Help" });
    let flushes = 0;
    const results = async () => ({
      skipped: [{ path: `Layoffs/${flushes++}.md`, reason: "file_error", message: "Layoffs is locked." }],
      proposals: [{ path: "Layoffs/list.md", proposalId: "p", reason: "conflict" }],
    });
    // The second call's last flush fails, and the third's first.
    const flush = () => (flushes < 3 ? results() : Promise.reject(new Error("No room for Layoffs/list.md")));
    const client = await inProcess({ folder: { flush }, approve: "client" }, { under })([], undefined, docs);
    onTestFinished(() => client.close());
    for (const title of "ABC") {
      const input = { action: "update", docId: under, title };
      const result = JSON.stringify(await client.callTool({ name: "document", arguments: input }));
      expect([result.includes("check its sync"), result.includes("Layoffs")]).toEqual([true, false]);
    }
  });

  it("leaves the proposal pending when the question is dismissed", async () => {
    const { edit, content } = await session(inProcess(), () => ({ action: "cancel" }));
    expect([(await edit("Meet at 4")).status, await content()]).toEqual(["waiting", "Meet at 3\n"]);
  });

  it.each([undefined, {}, { approve: false }, { approve: "true" }, { reason: " " }])(
    "leaves the proposal pending when a client accepts the form with %j",
    async (form) => {
      const { edit, content } = await session(inProcess(), ({ requestedSchema }) => {
        expect(requestedSchema.properties.approve).not.toHaveProperty("default");
        return { action: "accept", content: form };
      });
      expect([(await edit("Meet at 4")).status, await content()]).toEqual(["waiting", "Meet at 3\n"]);
    },
  );

  it("does not take a yes for a revision that came while the question was open", async () => {
    const { workspace, id, edit, content } = await session(inProcess(), async () => {
      const [{ id: replaces }] = (await workspace.proposals.list()).items;
      await workspace.proposals.create(id, [{ op: "replaceText", find: "3", content: "9" }], { replaces });
      return yes;
    });
    expect([(await edit("Meet at 4")).success, await content()]).toEqual([false, "Meet at 3\n"]);
  });

  it("asks once about changes that belong together, and names each document", async () => {
    const questions = [];
    const { workspace, id, call, content } = await session(
      inProcess(),
      ({ message }) => questions.push(message) && yes,
    );
    const other = await workspace.documents.create({ title: "Log", content: "Monday\n" });
    await call("document", { action: "merge", docId: other.id, toDocId: id });
    expect(questions).toEqual([expect.stringMatching(/^Change, all or none, "Plan", "Log"\?/)]);
    expect([await content(), (await workspace.documents.tree()).length]).toEqual([
      expect.stringContaining("Monday"),
      1,
    ]);
  });

  it("relies on the client's own prompt if told to, and keeps the proposal as a record", async () => {
    const { workspace, edit, content } = await session(inProcess({ approve: "client" }));
    expect([(await edit("Meet at 4")).status, await content()]).toEqual(["applied", "Meet at 4\n"]);
    expect((await workspace.proposals.list()).items).toMatchObject([{ status: "applied", byAgent: true }]);
  });

  it.each(["ask", "client"])("never lets a suggester decide, with approve: %s", async (approve) => {
    const questions = [];
    const connect = inProcess({ approve }, { role: "suggester", scope: "bot" });
    const { edit, content } = await session(connect, (question) => questions.push(question) && yes);
    expect([(await edit("Meet at 4")).status, await content(), questions]).toEqual([
      "waiting",
      "Meet at 3\n",
      [],
    ]);
  });

  it("fits its instructions in 2,048 characters, says what is left out, and lets a shown memory be corrected", async () => {
    const { client, call } = await session(async (args, answer, docs) => {
      const facts = Array.from({ length: 84 }, (_, index) => ({
        content: `Project ${index} is due in week ${index}`,
      }));
      await docs.workspace("local").memory.rememberAll([...facts, { content: "Lives in Lyon", key: "city" }]);
      return inProcess()(args, answer, docs);
    });
    expect(client.instructions.length).toBeLessThanOrEqual(2048);
    expect(client.instructions).toMatch(/Lives in Lyon.*<\/memory>\s*$/s);
    expect(client.instructions).toMatch(/\d+ more/);
    expect((await call("remember", { content: "Lives in Porto", key: "city" })).text).not.toContain(
      "conflict",
    );
  });

  it("says which tools can destroy something", async () => {
    const { client } = await session(
      inProcess({ include: allTools.filter((name) => !/^getDocument(Text|Structure)/.test(name)) }),
    );
    const hints = Object.fromEntries(
      (await client.listTools()).tools.map((tool) => [tool.name, tool.annotations.destructiveHint]),
    );
    expect(hints).toMatchObject({
      getDocText: false,
      createDocument: false,
      appendContent: false,
      editDocument: true,
      deleteDocument: true,
    });
  });

  it.each([{ readonly: true }, { approve: "chat" }, { waitTimeoutMs: 1 }, { memoryBudget: "1" }])(
    "refuses the options %j",
    async (options) => {
      const refusal = { code: "invalid_input", message: expect.stringContaining(Object.keys(options)[0]) };
      await expect(createMcpServer(commandSetup().workspace, options)).rejects.toMatchObject(refusal);
    },
  );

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
      return yes;
    });
    expect([(await edit("Meet at 4")).status, await content()]).toEqual(["conflict", "Meet at noon\n"]);
  });

  it("reports a decision that was made elsewhere meanwhile", async () => {
    const { workspace, edit } = await session(inProcess(), async () => {
      await workspace.proposals.reject((await workspace.proposals.list()).items[0].id);
      return yes;
    });
    expect((await edit("Meet at 4")).status).toBe("rejected");
  });

  it("never asks about a diff that it cannot show whole, or shows one with escape codes", async () => {
    const questions = [];
    const { edit } = await session(inProcess(), ({ message }) => {
      questions.push(message);
      return { action: "decline" };
    });
    await edit("a\u001b[8mb");
    expect((await edit("word ".repeat(20_000))).status).toBe("waiting");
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
