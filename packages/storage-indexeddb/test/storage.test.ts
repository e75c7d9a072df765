import "fake-indexeddb/auto";
import { createAgentDocs } from "@agent-docs/core";
import { conformanceTests } from "@agent-docs/core/testing";
import { deleteDB, openDB } from "idb";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { runScript } from "../../../test/support/scripts.ts";
import { chromiumPath } from "../../../test/support/services.ts";
import { indexedDbStorage } from "../src/index.ts";

function open(name) {
  const docs = createAgentDocs({ storage: indexedDbStorage(name) });
  onTestFinished(() => docs.close());
  return docs.workspace("user");
}

const failure = (words) => ({ code: "storage_failed", message: expect.stringContaining(words) });

// Where there is a Chromium, chromium.test.ts runs these on the real thing.
if (!chromiumPath())
  for (const { name, run } of conformanceTests(() => indexedDbStorage("conformance"))) it(name, run);

describe("indexedDbStorage", () => {
  it("makes way for a deletion and reopens", async () => {
    const { documents } = open("deleted");
    await documents.create({ title: "Before" });
    await deleteDB("deleted");
    await documents.create({ title: "After" });
    expect(await documents.tree()).toMatchObject([{ title: "After" }]);
  });

  it("refuses a newer format and another app's database, and leaves them as they are", async () => {
    for (const [name, version, words] of [
      ["newer", 99, "newer format"],
      ["foreign", 1, "not made by Agent Docs"],
      ["foreign, at this version", 2, "not made by Agent Docs"],
    ]) {
      const theirs = await openDB(name, version, {
        upgrade: (database) => database.createObjectStore("theirs"),
      });
      await expect(open(name).documents.tree()).rejects.toMatchObject(failure(words));
      theirs.close();
      const after = await openDB(name);
      expect([after.version, ...after.objectStoreNames]).toEqual([version, "theirs"]);
    }
  });

  it("can be made where there is no IndexedDB, as in server rendering, and says so on first use", async () => {
    vi.stubGlobal("indexedDB", undefined);
    onTestFinished(() => void vi.unstubAllGlobals());
    await expect(open("server").documents.tree()).rejects.toMatchObject(failure("page or a worker"));
  });

  it("does not keep a finished script alive", async () => {
    const script = `
      import "fake-indexeddb/auto";
      import { createAgentDocs } from "@agent-docs/core";
      import { indexedDbStorage } from "@agent-docs/storage-indexeddb";
      const workspace = createAgentDocs({ storage: indexedDbStorage("script") }).workspace("user");
      workspace.subscribe(() => {});
      console.log((await workspace.documents.create({ title: "A" })).version);`;
    expect(await runScript(script)).toBe("1\n");
  });
});
