import { join } from "node:path";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { platformTests } from "./suite.ts";

let workerd: Miniflare;

// With no `nodejs_compat`, an import of `node:*` would fail the build or the start.
beforeAll(async () => {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, "worker.ts")],
    bundle: true,
    write: false,
    format: "esm",
    external: ["cloudflare:workers"],
    conditions: ["@agent-docs/source", "workerd"],
  });
  workerd = new Miniflare(
    convertV4MiniflareOptions({
      modules: true,
      script: outputFiles[0].text,
      compatibilityDate: "2026-01-01",
      cf: false,
      d1Databases: ["DB"],
      durableObjects: { OBJECTS: { className: "Workspaces", useSQLite: true } },
    }),
  );
  await workerd.ready;
});
afterAll(() => workerd?.dispose());

async function post(path, ...body) {
  const response = await workerd.dispatchFetch(`http://localhost${path}`, {
    method: "POST",
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const runOn = (path) => async (job, input) => (await post(path, job, input)).json();

describe("a Durable Object", () => platformTests(runOn("/object")));

describe("D1", () => {
  const run = runOn("/d1");
  platformTests(run);

  const batchesIn = (response) => Number(response.headers.get("batches"));

  it("takes one batch for a new instance's read, and at most four for its edit of a 400 KB document", async () => {
    const content = Array.from({ length: 800 }, (_, at) => `Line ${at}. ${"word ".repeat(100)}\n\n`).join("");
    await run("create", ["trips", "long", content]);
    for (const edit of [
      { op: "move", ref: "20", after: "700" },
      { op: "replaceText", find: "Line 500.", content: "Row" },
    ])
      expect(batchesIn(await post("/d1", "edit", ["trips", "long", edit])), edit.op).toBeLessThanOrEqual(4);
    expect(batchesIn(await post("/d1", "get", ["trips", "long"]))).toBe(1);
  });

  it("fits a chat turn with 400 memories and an approved edit into 20 batches", async () => {
    await run("create", ["counted", "plan", "Ship on Monday.\n"]);
    await run("remember", ["counted", 400]);
    const response = await post("/d1", "chat", "counted");
    expect(await response.json()).toMatchObject({ prompt: expect.stringContaining("oolong") });
    expect(await run("get", ["counted", "plan"])).toBe("Ship on Friday.\n");
    expect(batchesIn(response)).toBeLessThanOrEqual(20);
  });
});

describe("one instance for all of a Worker's requests", () => {
  const run = runOn("/shared");

  it("goes on after requests that ended with a write, a search and a subscription in flight", async () => {
    for (const milliseconds of [0, 5, 15, 30, 45, 60]) {
      await run("abandon", `Abandoned ${milliseconds}`);
      expect(await run("create", `Kept${milliseconds}x`)).toBe(true);
    }
  }, 20_000);

  it("serves requests that overlap", async () => {
    const found = await Promise.all(Array.from({ length: 8 }, (_, at) => run("create", `Overlap${at}x`)));
    expect(found).toEqual(found.map(() => true));
  }, 20_000);

  it("streams one request's write to another's subscriber", async () => {
    const stream = await post("/shared", "listen", "");
    await run("create", "Heard");
    expect(await stream.json()).toBe("document.created");
  }, 20_000);
});
