import { globSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, it } from "vitest";
import bundle from "../package.json" with { type: "json" };
import { entry } from "../tsup.config.ts";

const root = join(import.meta.dirname, "..");
const packages = globSync(join(root, "packages/*")).map((folder) => ({
  folder,
  ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")),
}));

it("the root bundle has every package's entries and dependencies", () => {
  const sources = packages.flatMap(({ folder, exports }) =>
    Object.values<Record<string, string>>(exports).map((target) =>
      relative(root, join(folder, target["@agent-docs/source"])),
    ),
  );
  const { bin: _, ...subpaths } = entry;
  expect(Object.values(subpaths).sort()).toEqual(sources.sort());
  expect(Object.values(bundle.exports).map((target) => target.default)).toEqual(
    Object.keys(subpaths).map((name) => `./dist/${name}.js`),
  );
  for (const kind of ["dependencies", "peerDependencies"] as const) {
    const outside = packages
      .flatMap((each) => Object.entries(each[kind] ?? {}))
      .filter(([name]) => !name.startsWith("@agent-docs/"));
    expect(bundle[kind]).toEqual(Object.fromEntries(outside));
  }
});

it("exports these values and no others", async () => {
  const lines = [];
  for (const [name, source] of Object.entries(entry).filter(([name]) => name !== "bin")) {
    lines.push(
      `${name}: ${Object.keys(await import(join(root, source)))
        .sort()
        .join(", ")}`,
    );
  }
  expect(lines).toMatchInlineSnapshot(`
    [
      "index: AgentDocsError, Queue, allTools, bindTools, changesDiff, checkOptionNames, compactTools, createAgentDocs, createTools, defaultLimits, defaultTools, errorCodes, inMemoryStorage, learn, memoryMiddleware, parseRef, refOf, settleApprovals, toolCatalog",
      "markdown: Codec, addedAttributes, addedNodes, applyNodeChanges, diffNodes, fromProseMirrorJSON, headingOf, innerTypes, isIdChange, keepSource, linkDefinitions, listMarkers, mergeNodes, missingCloser, pairNodes, parseBlock, plainText, readId, schema, serializeBlock, splitMarkdown, toProseMirrorJSON, transformFor, withId, withLineFeeds",
      "diff: align, alignPieces, alignText, changesDiff, findCounterparts, longestRise, mergeSequences, mergeText, sharedEnds, splitLines, splitWords, toOffsets, unifiedDiff, wordSpans",
      "adapter: AgentDocsError, blankRow, caseVariants, checkOptions, pace, planMigration, rowFilter, stampRow, storageFormat, tables, thisCommit",
      "sql: Poller, columnList, createFormatsTable, formatsTable, inCurrentFormat, isPaged, migrationStatements, named, newerFormat, onConflictReplace, rangeValues, resultColumns, rowMaker, rowTests, select, selectFormat, sortOrder, sqlTables, startsWith, textsView, usersTable",
      "testing: conformanceTests",
      "sqlite: sqliteStorage",
      "sqlite/libsql: libsqlStorage",
      "sqlite/d1: d1Storage",
      "sqlite/durable-object: durableObjectStorage",
      "postgres: postgresStorage",
      "indexeddb: indexedDbStorage",
      "http: createClient, createHandler, openShare",
      "http/client: createClient, openShare",
      "react: AgentDocsProvider, useActivity, useConversation, useConversations, useDocument, useDocumentInfo, useDocuments, useHistory, useLinks, useMemories, useMemory, useMemoryList, usePermissions, useProposal, useProposals, useSearch, useShares, useTree, useWorkspace, useWorkspaceQuery",
      "editor: createEditorSession",
      "editor/tiptap: AgentDocs",
      "editor/tiptap/kit: AgentDocsKit",
      "mcp: createMcpServer, formatDiff, loadMcpTools, serveMcp",
      "folder: exportFolder, importFolder, syncFolder",
    ]
  `);
});
