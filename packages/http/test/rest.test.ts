import { once } from "node:events";
import { request } from "node:http";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { describe, expect, it, vi } from "vitest";
import { createClient, createHandler, openShare } from "../src/index.ts";
import { mapRoutes, type Route } from "../src/routes.ts";
import { json, startServer } from "./server.ts";

const allRoutes: Route[] = [];
mapRoutes((route) => allRoutes.push(route));
const filled = (path: string) => path.replace(":id", "plan").replace(/:\w+/g, "1");

describe("the document routes", () => {
  it("create, list, read, update and delete, in the envelope", async () => {
    const { call } = await startServer();
    const created = await call("POST", "/", { title: "Tea", content: "oolong 100", type: "memory" });
    expect(created.body).toMatchObject({ code: 0, message: "success", data: { title: "Tea", version: 1 } });
    await call("POST", "", { title: "Other", content: "100" });
    const { id } = created.body.data;

    const list = await call("GET", "/?page=1&pageSize=20&type=memory&keyword=100");
    expect(list.body.data).toMatchObject({ items: [{ id }], total: 1, page: 1, pageSize: 20 });
    expect((await call("PATCH", `/${id}?baseVersion=1`, { content: "green" })).body.data.version).toBe(2);
    expect((await call("GET", `/${id}`)).body.data.content).toBe("green");
    expect((await call("DELETE", `/${id}`)).body.data).toEqual({ ids: [id] });
    expect((await call("GET", `/${id}`)).status).toBe(404);
  });

  it.each([
    ["in the query", "?baseVersion=1", {}, {}],
    ["in the query, as version", "?version=1", {}, {}],
    ["in the body", "", { baseVersion: 1 }, {}],
    ["in the body, as version", "", { version: 1 }, {}],
    ["in If-Match", "", {}, { "if-match": '"1"' }],
  ])("holds a PATCH to a version %s", async (_, query, fields, headers) => {
    const { call } = await startServer();
    await call("POST", "/", { id: "plan", title: "Plan" });
    const patch = (content: string) => call("PATCH", `/plan${query}`, { content, ...fields }, headers);
    expect([(await patch("first")).status, (await patch("late")).status]).toEqual([200, 409]);
    expect((await call("GET", "/plan")).body.data.content).toBe("first");
  });

  it("takes an empty filter for none, and options beside the body's fields", async () => {
    const { call } = await startServer();
    for (const title of ["A", "B"]) await call("POST", "/", { title, content: "tea" });
    expect((await call("GET", "/?page=&pageSize=&type=&keyword=")).body.data.total).toBe(2);
    expect((await call("POST", "/-/search", { query: "tea", limit: 1 })).body.data).toHaveLength(1);
  });

  it("is found by a client that has only the origin, or a URL object", async () => {
    const { baseUrl } = await startServer({ authenticate: () => "ann" });
    await createClient({ baseUrl: new URL(baseUrl).origin }).documents.create({ title: "Here" });
    expect((await createClient({ baseUrl: new URL(baseUrl) }).documents.list()).total).toBe(1);
  });

  it("reaches a percent-encoded id", async () => {
    const { call } = await startServer();
    await call("POST", "/", { id: "笔记/a%2Fb", title: "Odd" });
    expect((await call("GET", `/${encodeURIComponent("笔记/a%2Fb")}`)).body.data.title).toBe("Odd");
  });

  it.each(["/", "/v1/docs", "/v1/docs/"])("mounts at %s", async (basePath) => {
    const { client } = await startServer({ basePath });
    const { id } = await client().documents.create({ title: "Here" });
    expect((await client().documents.get(id)).title).toBe("Here");
  });

  it("names the actor that authenticate gives", async () => {
    const { client } = await startServer({ authenticate: async () => ({ userId: "team", actor: "Ann" }) });
    const { id } = await client().documents.create({ title: "Shared" });
    expect((await client().history.list(id)).items[0]?.actor).toBe("Ann");
  });

  it("keeps the words after an id apart from those after /-/", () => {
    const wordsAfter = (start: string) =>
      allRoutes.filter(([, path]) => path.startsWith(start)).map(([, path]) => path.split("/")[2]);
    expect(
      wordsAfter("/:id/").filter((word) =>
        [...wordsAfter("/-/"), "events", "records", "shared"].includes(word),
      ),
    ).toEqual([]);
  });
});

describe("refusals", () => {
  it("needs authenticate", () => {
    expect(() => createHandler(createAgentDocs({ storage: inMemoryStorage() }), {} as never)).toThrow(
      /authenticate/,
    );
  });

  it.each([null, undefined, "", { userId: "" }])(
    "answers 401 on every route for the user %j",
    async (identity) => {
      const { call } = await startServer({ authenticate: () => identity });
      for (const [method, path] of [
        ...allRoutes,
        ["GET", "/-/events"],
        ["GET", "/-/records"],
        ["POST", "/-/records"],
      ]) {
        const { status, body } = await call(method, filled(path));
        expect([path, status, body.code, body.error.code]).toEqual([path, 401, 401, "unauthorized"]);
      }
    },
  );

  it("answers another user's id as it does an unknown one", async () => {
    const { call } = await startServer();
    const unknown = await call("GET", "/plan", undefined, { "x-user": "bob" });
    await call("POST", "/", { id: "plan", title: "Ann's" });
    expect((await call("GET", "/plan", undefined, { "x-user": "bob" })).body).toEqual(unknown.body);
    expect((await call("PATCH", "/plan", { title: "Bob's" }, { "x-user": "bob" })).status).toBe(404);
    expect((await call("DELETE", "/plan", undefined, { "x-user": "bob" })).status).toBe(404);
    expect((await call("GET", "/plan")).body.data.title).toBe("Ann's");
  });

  it.each([
    ["PATCH", "/plan?baseVersion=1", { content: "late" }, 409, "conflict"],
    ["POST", "/", '{"title": ', 400, "invalid_input"],
    ["POST", "/", "null", 400, "invalid_input"],
    ["POST", "/plan/edits", "[]", 400, "invalid_input"],
    ["POST", "/plan/history/1/revert", { baseVersion: 1 }, 409, "conflict"],
    ["PATCH", "/plan?baseVersion=2", { content: "late", baseVersion: 1 }, 400, "invalid_input"],
    ["PATCH", "/plan?baseVersion=", { content: "late" }, 400, "invalid_input"],
    ["DELETE", "/plan?version=1", undefined, 400, "invalid_input"],
    ["DELETE", "/plan?baseVersion=1", undefined, 400, "invalid_input"],
    ["GET", "/?page=two", undefined, 400, "invalid_input"],
    ["GET", "/?pageSize=5000", undefined, 400, "limit_exceeded"],
    ["GET", "/-/events?after=x", undefined, 400, "invalid_input"],
    ["POST", "/", { title: "Big", type: "memory", content: "x".repeat(200_000) }, 413, "limit_exceeded"],
    ["POST", "/plan/edits", { edits: [{ op: "replaceText", find: "zz", content: "" }] }, 422, "no_match"],
    ["GET", "/plan/nothing", undefined, 404, "not_found"],
  ])("%s %s is refused (%#)", async (method, path, body, status, code) => {
    const { call } = await startServer();
    await call("POST", "/", { id: "plan", title: "Plan", content: "one" });
    await call("PATCH", "/plan", { content: "two" });
    expect(await call(method, path, body)).toMatchObject({ status, body: { code: status, error: { code } } });
    expect((await call("GET", "/plan")).body.data.content).toBe("two");
  });

  it.each([{ "content-length": "1000000" }, { "transfer-encoding": "chunked" }])(
    "answers 413 while the body is still coming, with %j",
    async (framing) => {
      const { baseUrl } = await startServer({ maxBodyBytes: 1000 });
      const upload = request(baseUrl, { method: "POST", headers: { ...json, ...framing, "x-user": "ann" } });
      upload.on("error", () => {}).write("x".repeat(2000));
      const [response] = await once(upload, "response");
      expect(response.statusCode).toBe(413);
      upload.destroy();
    },
  );

  it.each([
    "text/plain",
    "text/plain; application/json",
    "application/x-www-form-urlencoded",
    "multipart/form-data; boundary=x",
    "",
  ])("lets no POST of the type %j through", async (type) => {
    const { call } = await startServer();
    await call("POST", "/", { id: "plan", title: "Plan" });
    for (const [, path] of allRoutes.filter(([method]) => method === "POST"))
      expect((await call("POST", filled(path), { title: "Forged" }, { "content-type": type })).status).toBe(
        415,
      );
    expect((await call("GET", "/")).body.data.items).toMatchObject([{ id: "plan" }]);
  });

  it("tells a storage's or authenticate's failure to the host alone", async () => {
    const onError = vi.fn();
    const secret = new Error("password for db.internal is wrong");
    const storage = inMemoryStorage();
    vi.spyOn(storage, "read").mockRejectedValue(secret);
    const servers = [
      await startServer({ onError }, storage),
      await startServer({ onError, authenticate: () => Promise.reject(secret) }),
    ];
    for (const { call } of servers) {
      const { status, body } = await call("GET", "/");
      expect([status, body.error]).toEqual([500, { code: "storage_failed", details: {} }]);
      expect(JSON.stringify(body)).not.toMatch(/password|internal/);
    }
    expect(onError.mock.calls.map(([error]) => error.cause ?? error)).toEqual([secret, secret]);
  });

  it.each([
    ["2 MB of tags", `{"title":"x","tags":[${"1,".repeat(1_000_000)}1]}`, "invalid_input"],
    ["ten million objects", `{"title":"\\"[","tags":[${"{},".repeat(10_000_000)}1]}`, "limit_exceeded"],
    ["a million levels", "[".repeat(1_000_000) + "]".repeat(1_000_000), "limit_exceeded"],
  ])("answers 400, in few words, to %s", async (_, body, code) => {
    const answer = await (await startServer()).call("POST", "/", body);
    expect([answer.status, answer.body.error.code]).toEqual([400, code]);
    expect(answer.body.message.length).toBeLessThan(300);
  });

  it("refuses a body that is not UTF-8, rather than store it with holes", async () => {
    const { baseUrl } = await startServer();
    const body = Buffer.from('{"title":"caf\xe9"}', "latin1");
    const response = await fetch(baseUrl, { method: "POST", headers: { ...json, "x-user": "ann" }, body });
    expect(await response.json()).toMatchObject({ code: 400, message: expect.stringContaining("UTF-8") });
  });

  it("counts no values inside text", async () => {
    const content = `\`\`\`\n${'{"a":[1,2]},\\'.repeat(300_000)}`;
    expect((await (await startServer()).call("POST", "/", { title: "x", content })).status).toBe(200);
  });

  it("refuses an option that it does not know", () => {
    const docs = createAgentDocs({ storage: inMemoryStorage() });
    expect(() => createHandler(docs, { authenticate: () => "ann", basepath: "/" } as never)).toThrow(
      /basePath/,
    );
  });

  it("lets nothing cache a response", async () => {
    const { call } = await startServer();
    for (const path of ["/", "/missing", "/-/shared/missing", "/no/such/route"])
      expect((await call("GET", path)).headers.get("cache-control")).toBe("private, no-store");
  });
});

describe("share links", () => {
  it("open with no user, show only the title and content, and close on revocation or expiry", async () => {
    const { client, baseUrl } = await startServer();
    const ann = client();
    const { id } = await ann.documents.create({ title: "Open", content: "Hello", metadata: { secret: 1 } });
    const share = await ann.shares.create(id);
    const brief = await ann.shares.create(id, { expiresAt: new Date(Date.now() + 60_000).toISOString() });
    expect(await openShare(share.token, { baseUrl })).toEqual({ title: "Open", content: "Hello" });
    await ann.shares.revoke(share.id);
    await expect(openShare(share.token, { baseUrl })).rejects.toMatchObject({ code: "not_found" });

    expect((await openShare(brief.token, { baseUrl })).title).toBe("Open");
    using _later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 61_000);
    await expect(openShare(brief.token, { baseUrl })).rejects.toMatchObject({ code: "not_found" });
  });
});
