import { type AgentDocs, AgentDocsError, type Workspace } from "@agent-docs/core";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { decodeArguments } from "./arguments.ts";
import { eventResponse } from "./event-response.ts";
import { failure, isCallersFault, serverFailure, success } from "./responses.ts";
import type { Route } from "./routes/route.ts";
import { defaultBasePath, eventsPath, mapRoutes, openShareRoute } from "./routes.ts";

/** A user id; or that and the name that history shows; or nothing, for a 401. */
export type Identity = string | { userId: string; actor?: string } | null | undefined;

export interface HandlerOptions {
  /** Says whose request this is. It runs before the body is read, and must not read it. */
  authenticate: (request: Request) => Identity | Promise<Identity>;
  /** The path that the handler is mounted at. Default: `/api/agent-documents`. */
  basePath?: string;
  /** A larger request is a 413. Default: 32 MB, which leaves room for a 10 MB document's JSON escapes. */
  maxBodyBytes?: number;
  /** Hears of each 500, whose cause the caller is never told. Default: `console.error`. */
  onError?: (error: unknown, request: Request) => void;
}

type Call = (...args: unknown[]) => Promise<unknown>;

function methodAt(workspace: Workspace, names: string[]): Call {
  let owner: unknown;
  let member: unknown = workspace;
  for (const name of names) [owner, member] = [member, (member as Record<string, unknown>)[name]];
  return (member as Call).bind(owner);
}

/** Serves the whole Workspace interface as REST and server-sent events. */
export function createHandler(
  docs: AgentDocs,
  options: HandlerOptions,
): (request: Request) => Promise<Response> {
  if (typeof options?.authenticate !== "function")
    throw new AgentDocsError(
      "invalid_input",
      "createHandler needs `authenticate`, which maps a request to a user id.",
    );
  const {
    authenticate,
    basePath = defaultBasePath,
    maxBodyBytes = 32 * 1024 * 1024,
    onError = (error: unknown): void => console.error(error),
  } = options;

  const limitBody = bodyLimit({
    maxSize: maxBodyBytes,
    onError: () => {
      const message = `The request is over ${maxBodyBytes} bytes. Send less, or raise the handler's maxBodyBytes.`;
      throw new AgentDocsError("limit_exceeded", message, { limit: "maxBodyBytes", allowed: maxBodyBytes });
    },
  });

  async function workspaceOf(request: Request): Promise<Workspace> {
    const identity = await authenticate(request);
    const user = typeof identity === "string" ? { userId: identity } : identity;
    if (!user?.userId)
      throw new AgentDocsError("unauthorized", "The request has no user. Sign in and call again.");
    return docs.workspace(user.userId, { actor: user.actor });
  }

  async function respond(context: Context, route: Route, call: Call): Promise<Response> {
    const [method] = route;
    // A page on another site can POST without a preflight, but never with this type.
    if (method === "POST" && !/^application\/json\s*(;|$)/i.test(context.req.header("content-type") ?? ""))
      return failure(
        new AgentDocsError("invalid_input", "A POST needs Content-Type: application/json."),
        415,
      );
    let body = "";
    if (method === "POST" || method === "PATCH")
      await limitBody(context, async () => {
        body = await context.req.text();
      });
    const { req } = context;
    const parts = { path: req.param(), query: req.query(), body, ifMatch: req.header("if-match") };
    return success(await call(...decodeArguments(route, parts)));
  }

  const app = new Hono({ strict: false }).basePath(basePath.replace(/(?<=.)\/$/, ""));
  const serve = (method: string, path: string, run: (context: Context) => Promise<Response>): void => {
    app.on(method, path, (context) =>
      run(context).catch((error: unknown) => {
        if (isCallersFault(error)) return failure(error);
        onError(error, context.req.raw);
        return serverFailure();
      }),
    );
  };

  mapRoutes((route, names) =>
    serve(route[0], route[1], async (context) =>
      respond(context, route, methodAt(await workspaceOf(context.req.raw), names)),
    ),
  );
  serve("GET", eventsPath, async ({ req }) =>
    eventResponse(await workspaceOf(req.raw), req.raw, req.header("last-event-id") ?? req.query("after")),
  );
  serve("GET", openShareRoute[1], (context) =>
    respond(context, openShareRoute, (token) => docs.openShare(token as string)),
  );
  app.notFound(({ req }) => {
    const message = `There is no route for ${req.method} ${req.path}. The routes are under ${basePath}.`;
    return failure(new AgentDocsError("not_found", message));
  });

  return async (request) => app.fetch(request);
}
