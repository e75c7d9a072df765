import { expect, it, onTestFinished, vi } from "vitest";
import { startServer } from "./server.ts";

it("limits routes and events by what authenticate returns", async () => {
  const limits = { scope: "ann", role: "suggester", under: "help" } as const;
  const { docs, client, call } = await startServer({ authenticate: () => ({ userId: "team", ...limits }) });
  const [owner, ann] = [docs.workspace("team"), client()];
  await owner.documents.create({ id: "help", title: "Help", content: "one" });
  const heard: unknown[] = [];
  await new Promise((onReady) => onTestFinished(ann.subscribe((event) => heard.push(event), { onReady })));
  await owner.documents.create({ id: "secret", title: "Secret" });
  await docs.workspace("team", { scope: "bob" }).memory.remember({ content: "Bob's secret" });
  await owner.documents.update("help", { content: "two" });
  await expect.poll(() => heard).toMatchObject([{ documentId: "help" }]);

  expect((await ann.documents.list()).items).toMatchObject([{ id: "help" }]);
  expect((await call("GET", "/secret")).status).toBe(404);
  for (const [method, path] of [
    ["PATCH", "/help"],
    ["GET", "/-/export"],
    ["GET", "/-/records"],
  ])
    expect(await call(method, path, method === "PATCH" ? { content: "mine" } : undefined)).toMatchObject({
      status: 403,
      body: { error: { code: "forbidden" } },
    });
  await expect(ann.importRecords([])).rejects.toMatchObject({ code: "forbidden" });
  const { id } = await ann.proposals.create("help", [{ op: "replaceText", find: "two", content: "2" }]);
  await expect(ann.proposals.accept(id)).rejects.toMatchObject({ code: "forbidden" });
});

it.each([{ role: "admin" }, { scopes: ["ann"] }, { under: null }])(
  "gives no rights for the mistake %j",
  async (limits) => {
    const onError = vi.fn();
    const { call } = await startServer({
      onError,
      authenticate: () => ({ userId: "team", ...limits }) as never,
    });
    expect((await call("GET", "/")).status).toBe(500);
    expect(onError.mock.calls[0][0].message).toContain(Object.keys(limits)[0]);
  },
);

it("passes on a refusal of the host's own", async () => {
  const { client } = await startServer({
    authenticate: () => new Response("Your trial is over", { status: 403 }),
  });
  await expect(client().documents.list()).rejects.toMatchObject({
    code: "forbidden",
    message: "Your trial is over",
  });
});
