import type { AgentDocs } from "@agent-docs/core";
import { createHandler } from "@agent-docs/http";
import { createUIMessageStreamResponse } from "ai";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { csrf } from "hono/csrf";
import { createModel, type ModelSettings } from "../agent/model.ts";
import { type ChatRequest, runAgent } from "../agent/run.ts";
import { forwardToModel } from "./model.ts";
import { signIn, userOf } from "./user.ts";

export function createApi(docs: AgentDocs, settings: ModelSettings | undefined): Hono {
  const documents = createHandler(docs, { authenticate: userOf });
  const model = createModel(settings);

  return new Hono()
    .all("/api/agent-documents/*", (context) => documents(context.req.raw))
    .use(csrf(), bodyLimit({ maxSize: 32 * 1024 * 1024 }))
    .post("/api/session", (context) => {
      signIn(context);
      return context.json({ model: settings?.name ?? null });
    })
    .post("/api/chat", async (context) => {
      const user = userOf(context.req.raw);
      if (!user) return context.text("Reload the page to sign in.", 401);
      const request = await context.req.json<ChatRequest>().catch(() => null);
      if (!Array.isArray(request?.messages) || !Array.isArray(request.tools))
        return context.text("The body must be JSON with `messages` and `tools`.", 400);
      const workspace = docs.workspace(user.userId, { actor: user.actor });
      const stream = await runAgent(workspace, model, request, context.req.raw.signal);
      return createUIMessageStreamResponse({ stream });
    })
    .post("/api/model/chat/completions", async (context) => {
      if (!userOf(context.req.raw)) return context.text("Reload the page to sign in.", 401);
      return settings ? forwardToModel(settings, context.req.raw) : context.notFound();
    });
}
