import { AgentDocsError } from "@agent-docs/core";
import { build } from "esbuild";
import { expect, it } from "vitest";
import { createClient } from "../src/index.ts";
import { startServer } from "./server.ts";

const ids = [
  "tree",
  "-",
  "events",
  "a/b",
  ".",
  "..",
  "%",
  "%2e%2e",
  "会议 记录",
  "?x=1#y",
  "007",
  "12",
  "true",
  "a+b",
  "\\",
  "$&",
  ":version",
  "\n",
  "__proto__",
];

it("takes any text as an id", async () => {
  const workspace = (await startServer()).client();
  for (const id of ids) {
    await workspace.documents.create({ id, title: "First" });
    await workspace.documents.update(id, { content: "text" }, { baseVersion: 1 });
    expect(await workspace.documents.get(id)).toMatchObject({ id, content: "text" });
    expect(await workspace.documents.read(id, { maxLength: 10 })).toMatchObject({ document: { id } });
    expect(await workspace.history.get(id, 1)).toMatchObject({ content: "" });
    expect(await workspace.shares.list(id)).toEqual([]);
    expect(await workspace.documents.purge(id)).toEqual({ ids: [id] });
  }
  await expect(workspace.documents.get("")).rejects.toMatchObject({ code: "invalid_input" });
});

it("carries options that are too long for a URL", async () => {
  const { documents, files } = (await startServer()).client();
  const { id } = await documents.create({ title: "a", content: "tea" });
  const ids = [id, ...Array.from({ length: 999 }, (_, index) => `a-document-with-the-number-${index}`)];
  expect(await files.list("vault", { ids, content: true })).toMatchObject([{ content: "tea" }]);
});

it("throws the error that a local workspace does", async () => {
  const { docs, client } = await startServer();
  await client().documents.create({ id: "a", title: "A", content: "tea\n\ntea\n" });
  const [local, remote] = await Promise.all(
    [docs.workspace("ann"), client()].map(({ documents }) =>
      documents.edit("a", [{ op: "replaceText", find: "tea", content: "x" }]).catch((error) => error),
    ),
  );
  expect(remote).toBeInstanceOf(AgentDocsError);
  expect(remote).toMatchObject({ code: "ambiguous_match", message: local.message, details: local.details });
});

it("refuses what JSON or a URL would change on the way", async () => {
  const { documents } = (await startServer()).client();
  await documents.create({ id: "a", title: "A", metadata: { kept: 1 } });
  const circular: Record<string, unknown> = {};
  circular.self = circular;
  const calls = [
    ...[Number.NaN, new Date(), 1n, new Map(), circular].map((kept) =>
      documents.update("a", { metadata: { kept } }),
    ),
    documents.get("\ud800"),
    documents.get(undefined as never),
    documents.list({ keyword: null as never }),
  ];
  for (const result of await Promise.allSettled(calls))
    expect(result).toMatchObject({ reason: { code: "invalid_input" } });
  expect((await documents.info("a")).metadata).toEqual({ kept: 1 });
});

it.each([
  [() => Promise.reject(new TypeError("fetch failed")), "storage_failed", /Could not reach/],
  [async () => new Response("<html>Bad gateway", { status: 502 }), "storage_failed", /502/],
  [async () => new Response("<html>The app's index page"), "storage_failed", /baseUrl/],
  [async () => Response.json({ error: "Sign in" }, { status: 401 }), "unauthorized", /^Sign in$/],
  [
    async () => Response.json({ error: "Forbidden", message: "No seat" }, { status: 403 }),
    "forbidden",
    /^No seat$/,
  ],
  [
    async () => Response.json({ error: { message: "Expired", details: {} } }, { status: 401 }),
    "unauthorized",
    /^Expired$/,
  ],
  [async () => new Response("Trial over\n", { status: 403 }), "forbidden", /^Trial over$/],
  [async () => new Response("<html>Denied", { status: 403 }), "forbidden", /403/],
])("explains an answer that is not the handler's (%#)", async (fetch, code, message) => {
  const listing = createClient({ fetch }).documents.list();
  await expect(listing).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

it("refuses an option that it does not know", () => {
  expect(() => createClient({ baseURL: "/x" } as never)).toThrow(/Write baseUrl/);
  expect(() => createClient({ events: "polling" } as never)).toThrow(/"poll"/);
});

it("brings neither Hono nor the Markdown engine into a page", async () => {
  const { metafile } = await build({
    stdin: { contents: 'export { createClient } from "@agent-docs/http"', resolveDir: import.meta.dirname },
    conditions: ["@agent-docs/source"],
    bundle: true,
    format: "esm",
    write: false,
    metafile: true,
  });
  const bundled = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const libraries = new Set(bundled.flatMap((path) => path.match(/node_modules\/([^/]+)/)?.[1] ?? []));
  expect([...libraries]).toEqual(["eventsource-parser"]);
});
