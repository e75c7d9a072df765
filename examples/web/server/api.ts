import { type AgentDocs, toolCatalog } from "@agent-docs/core";
import { createHandler } from "@agent-docs/http";
import { createUIMessageStreamResponse, safeValidateUIMessages } from "ai";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { csrf } from "hono/csrf";
import * as z from "zod";
import { createModel, type ModelSettings } from "../agent/model.ts";
import { runAgent } from "../agent/run.ts";
import { forwardToModel } from "./model.ts";
import { signIn, userOf } from "./user.ts";

const chatRequest = z.object({
  id: z.string().min(1),
  messages: z.array(z.unknown()),
  tools: z.array(z.enum(toolCatalog.map(({ name }) => name))),
  disabledEffects: z.array(z.enum(toolCatalog.flatMap(({ effects }) => effects))),
  timeZone: z.string(),
  open: z
    .object({
      docId: z.string().nullable(),
      title: z.string(),
      content: z.string(),
      metadata: z.record(z.string(), z.unknown()).optional(),
    })
    .nullable(),
});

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
      const body = chatRequest.safeParse(await context.req.json().catch(() => null));
      if (!body.success) return context.text(z.prettifyError(body.error), 400);
      const messages = await safeValidateUIMessages({ messages: body.data.messages });
      if (!messages.success) return context.text("`messages` must be a list of UI messages.", 400);
      const workspace = docs.workspace(user.userId, { actor: user.actor });
      const request = { ...body.data, messages: messages.data };
      return createUIMessageStreamResponse({
        stream: await runAgent(workspace, model, request, context.req.raw.signal),
      });
    })
    .post("/api/model/chat/completions", async (context) => {
      if (!userOf(context.req.raw)) return context.text("Reload the page to sign in.", 401);
      return settings ? forwardToModel(settings, context.req.raw) : context.notFound();
    });
}
