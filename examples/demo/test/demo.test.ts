import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { runDemo } from "../src/demo.ts";
import { readMarkdown } from "../src/read-markdown.ts";
import { scriptedModel } from "../src/scripted/model.ts";

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "agent-docs-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function demo(words: string[], env = {}) {
  const main = join(import.meta.dirname, "../src/main.ts");
  return promisify(execFile)(process.execPath, ["--conditions=@agent-docs/source", main, ...words], {
    env: { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE, ...env },
  });
}

async function inProcess(content: string, answers?: string[], freeChat = false) {
  let output = "";
  const write = (text: string) => {
    output += text;
  };
  const terminal = { write, ask: answers && (async () => answers.shift() ?? "") };
  const database = join(scratch(), "agent.db");
  const result = await runDemo({
    database,
    document: { title: "Notes", content },
    model: scriptedModel(),
    terminal,
    freeChat,
  });
  return { ...result, output };
}

it("runs on a file named from where npm was run, and leaves the file alone", async () => {
  const folder = scratch();
  const text = "\ufeff# Plan\r\n\r\nWe wait in order to rest.\r\n\r\nCall prior to noon.";
  writeFileSync(join(folder, "my plan.md"), text);
  const { stdout } = await demo(["my plan.md"], { INIT_CWD: folder });
  expect(stdout).toMatch(
    /scripted, not an AI[\s\S]*no tool call[\s\S]*demo accepts[\s\S]*demo rejects[\s\S]*v2 .*with your approval/,
  );
  expect(stdout).toMatch(
    /no tool call: Lives in Porto[\s\S]*- Lives in Porto[\s\S]*earlier chat[\s\S]*harbour/,
  );
  expect(stdout).toContain("│ We wait to rest.\n  │ \n  │ Call prior to noon.");
  expect(readFileSync(join(folder, "my plan.md"), "utf8")).toBe(text);
});

it("says what is wrong with a file", async () => {
  const folder = scratch();
  writeFileSync(join(folder, "latin1.md"), Buffer.from("café", "latin1"));
  expect(() => readMarkdown(join(folder, "latin1.md"))).toThrow(/not UTF-8/);
  await expect(demo(["missing.md"], { INIT_CWD: folder })).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Cannot read .*missing\.md: there is no such file/),
  });
});

it("applies what the person accepts, and prints no control codes from the file", async () => {
  const { content, output } = await inProcess("Wait in order to rest \x1b[2J.\n\nCall prior to noon.\n", [
    "n",
    "y",
  ]);
  expect(content).toBe("Wait in order to rest \x1b[2J.\n\nCall before noon.\n");
  expect(output).not.toContain("\x1b[2J");
});

it.each(["", "---\ntags: []\n---\n", "```\ncode\n```\n"])(
  "finds two changes to propose in %j",
  async (text) => {
    const { proposals } = await inProcess(text);
    expect(proposals.flatMap(({ changes }) => changes.map(({ applied }) => applied))).toEqual([true, false]);
  },
);

it("goes on chatting, and shows a document that was deleted", async () => {
  const { content, output } = await inProcess(
    "Text\n",
    ["", "", "", "", "", "n", "n", "Delete this document", "y"],
    true,
  );
  expect(content).toBe("Text\n");
  expect(output).toContain("The document was deleted");
});

it("chats with an OpenAI-compatible server, here a mock", async () => {
  const requests = [];
  const callFor = ({ role, content }) => {
    if (role !== "user") return undefined;
    if (content.includes?.("Remember")) return ["remember", { content: "Prefers plain words" }];
    if (content.includes?.("Improve"))
      return [
        "editDocument",
        { docId: "open-document", edits: [{ op: "replaceText", find: "Thursday", content: "Friday" }] },
      ];
  };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ ...body, key: request.headers.authorization, url: request.url });
    const [name, input] = callFor(body.messages.at(-1)) ?? [];
    const call = { id: "call", type: "function", function: { name, arguments: JSON.stringify(input) } };
    const message = name ? { tool_calls: [call] } : { content: "From the server." };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message, finish_reason: name ? "tool_calls" : "stop" }] }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());

  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const { stdout } = await demo([], {
    OPENAI_BASE_URL: url,
    OPENAI_MODEL: "mock-1",
    OPENAI_API_KEY: "test-key",
  });
  expect(stdout).toMatch(/model +mock-1[\s\S]*From the server[\s\S]*│ We moved the launch to _Friday_/);
  expect(stdout).not.toContain("scripted");
  const asked = requests.find(
    ({ messages }) =>
      JSON.stringify(messages).includes("<memory>") && /know about me/.test(JSON.stringify(messages)),
  );
  expect(asked).toMatchObject({ model: "mock-1", key: "Bearer test-key", url: "/v1/chat/completions" });
  expect(JSON.stringify(asked.messages)).toMatch(/<memory>.*Prefers plain words/);
});
