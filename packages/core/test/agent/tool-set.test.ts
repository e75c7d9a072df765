import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { compactTools, createTools, toolCatalog } from "@agent-docs/core";
import { expect, it } from "vitest";
import { latest, onEachSdk, plan } from "./harness.ts";

const editor = { getDocument: () => null };

it("selects tools by group and name", async () => {
  const { workspace } = await latest.setUp();
  const names = (options = {}) => Object.keys(createTools(workspace, options));
  const all = toolCatalog.map(({ name }) => name);
  expect(all).toHaveLength(29);
  expect(all.filter((name) => !names().includes(name))).toEqual([
    "appendToDocument",
    "getDocumentText",
    "getDocumentStructure",
  ]);
  expect(names({ editor })).toHaveLength(28);
  expect(names({ include: compactTools })).toEqual([...compactTools]);
  expect(names({ include: ["appendToDocument", "time"], prefix: "kb_" })).toEqual([
    "kb_getCurrentTime",
    "kb_appendToDocument",
  ]);
  expect(names({ include: [] })).toEqual([]);
});

it.each([
  [{ include: ["node"] }, /"node".*nodes/],
  [{ include: ["editor"] }, /`editor` option/],
  [{ prefix: "知识库." }, /prefix/],
  [{ approve: true }, /approve/],
  [{ timeZone: "Mars/Olympus" }, /Mars/],
])("refuses %o at once", async (options, message) => {
  const { workspace } = await latest.setUp();
  expect(() => createTools(workspace, options)).toThrow(message);
});

onEachSdk(({ setUp, turn }) => {
  it("holds a read-only knowledge base beside the user's own workspace", async () => {
    const { docs, tools, body } = await setUp(plan, { needsApproval: false });
    const shared = docs.workspace("shared");
    await shared.documents.create({ id: "plan", title: "Handbook", content: "Rules\n" });
    const library = createTools(shared, { readOnly: true, prefix: "kb_", needsApproval: false });
    const readers = toolCatalog.filter(
      ({ name, group, readOnly }) => (readOnly && group !== "editor") || name === "document",
    );
    expect(Object.keys(library)).toEqual(readers.map(({ name }) => `kb_${name}`));
    expect(library.kb_getDocStructure.description).toContain("kb_getDocText");
    const { outputs } = await turn({ ...tools, ...library }, [
      [
        ["kb_document", { action: "read", id: "plan" }],
        ["kb_document", { action: "delete", id: "plan" }],
        ["kb_document", { action: "create", title: "New" }],
        ["appendContent", { docId: "plan", content: "Mine" }],
      ],
    ]);
    expect(outputs).toMatchObject([
      { title: "Handbook" },
      { code: "invalid_input" },
      { code: "invalid_input" },
      { success: true },
    ]);
    expect((await shared.documents.list()).items).toMatchObject([{ version: 1 }]);
    expect(await body()).toContain("Mine");
  });
});

it.each(["ai-7", "ai-6"])(
  "type-checks a consumer on %s",
  async (name) => {
    const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
    const tsc = [
      path("../../../../node_modules/typescript/bin/tsc"),
      "-p",
      path(`consumer/tsconfig.${name}.json`),
    ];
    const { stdout } = await promisify(execFile)(process.execPath, tsc).catch((error) => ({
      stdout: error.stdout || error.message,
    }));
    expect(stdout).toBe("");
  },
  180_000,
);
