import { createServer } from "node:http";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { getRequestListener } from "@hono/node-server";
import { fromWebHandler, H3, toNodeHandler } from "h3/node";
import { Hono } from "hono";
import { expect, it, onTestFinished } from "vitest";
import { createHandler } from "../src/index.ts";
import { authenticate, clientOf, originOf } from "./server.ts";

type Handler = ReturnType<typeof createHandler>;
const options = { overrideGlobalObjects: false };

it.each([
  ["plain Node", (handler: Handler) => getRequestListener(handler, options)],
  [
    "Hono",
    (handler: Handler) =>
      getRequestListener(new Hono().all("/api/agent-documents/*", (c) => handler(c.req.raw)).fetch, options),
  ],
  [
    "h3",
    (handler: Handler) => toNodeHandler(new H3().all("/api/agent-documents/**", fromWebHandler(handler))),
  ],
])("mounts in %s", async (_, mount) => {
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const server = createServer(mount(createHandler(docs, { authenticate }))).listen(0, "127.0.0.1");
  const workspace = clientOf(`${await originOf(server)}/api/agent-documents`, "ann");
  const heard: string[] = [];
  onTestFinished(workspace.subscribe((event) => heard.push(event.type)));

  const { id } = await workspace.documents.create({ id: "../计划 100%", title: "Plan" });
  await workspace.documents.update(id, { content: "Go" });
  expect(await workspace.documents.get(id)).toMatchObject({ id, content: "Go" });
  await workspace.documents.delete(id);
  expect((await workspace.documents.restore(id)).deletedAt).toBeNull();
  await expect
    .poll(() => heard)
    .toEqual(["document.created", "document.updated", "document.deleted", "document.restored"]);
});
