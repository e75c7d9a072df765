import { join } from "node:path";
import { compactTools, createTools, toolCatalog } from "@agent-docs/core";
import ts from "typescript";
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

it.each(["ai", "ai-6"])("type-checks a consumer on %s", (name) => {
  const root = join(import.meta.dirname, "../../../..");
  const app = join(import.meta.dirname, "consumer.ts");
  const sdk = join(root, "node_modules", name, "dist/index.d.ts");
  const { config } = ts.readConfigFile(join(root, "tsconfig.base.json"), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(
    { ...config.compilerOptions, paths: { ai: [sdk] } },
    root,
  );
  const program = ts.createProgram([app], options);
  expect(program.getSourceFile(sdk)).toBeDefined();
  const faults = program.getSemanticDiagnostics(program.getSourceFile(app));
  expect(faults.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"))).toEqual([]);
});
