import {
  type AgentDocs,
  AgentDocsError,
  checkOptionNames,
  type ExportRecord,
  type Workspace,
  type WorkspaceOptions,
} from "@agent-docs/core";
import { type Context, Hono } from "hono";
import { decodeArguments } from "./arguments.ts";
import { eventResponse } from "./event-response.ts";
import { jsonLinesType } from "./json.ts";
import { hasType, readJsonBody, readJsonLines } from "./request-body.ts";
import { failure, isCallersFault, recordsResponse, serverError, success, wrongType } from "./responses.ts";
import { defaultBasePath, eventsPath, mapRoutes, openShareRoute, type Route, recordsPath } from "./routes.ts";

/** A user id; or that with the options of `docs.workspace`; or nothing, for a 401; or a refusal of the host's own. */
export type Identity = string | ({ userId: string } & WorkspaceOptions) | Response | null | undefined;

export interface HandlerOptions {
  /**
   * Says whose request this is, and what they may do. It runs before the body is read, and must not read it. Every
   * route and event keeps to the limits that it returns. An unknown or faulty field is a 500, so a typo gives nobody
   * more rights.
   */
  authenticate: (request: Request) => Identity | Promise<Identity>;
  /** The full path that the handler is mounted at. Default: `/api/agent-documents`. */
  basePath?: string;
  /**
   * A larger request is a 413, before it is read whole. For `importRecords` it bounds each record, and the number of
   * JSON values that an import may hold grows with it. Default: 32 MB, which leaves room for a 10 MB document's JSON
   * escapes.
   */
  maxBodyBytes?: number;
  /** Hears of each 500, whose cause the caller is never told. Default: `console.error`. */
  onError?: (error: unknown, request: Request) => void;
}

type Call = (...args: unknown[]) => Promise<unknown>;

function findMethod(workspace: Workspace, names: string[]): Call {
  let owner: unknown;
  let member: unknown = workspace;
  for (const name of names) [owner, member] = [member, (member as Record<string, unknown>)[name]];
  return (member as Call).bind(owner);
}

/**
 * Serves the whole Workspace interface as REST and server-sent events. No reply may be cached.
 *
 * Give it a request whose signal aborts when the caller goes, or cancel the response's body then; otherwise an event
 * stream lasts its five minutes. On Cloudflare Workers it is the `fetch` export, with one `docs` for all requests. If
 * you add CORS headers, name your own origins.
 */
export function createHandler(
  docs: AgentDocs,
  options: HandlerOptions,
): (request: Request) => Promise<Response> {
  checkOptionNames(options, ["authenticate", "basePath", "maxBodyBytes", "onError"], "createHandler");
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
  if (typeof maxBodyBytes !== "number" || !(maxBodyBytes > 0))
    throw new AgentDocsError("invalid_input", "maxBodyBytes: expected a number above 0.");

  async function openWorkspace(request: Request): Promise<Workspace> {
    const identity = await authenticate(request);
    if (identity instanceof Response) throw identity;
    const { userId, actor, ...limits } =
      typeof identity === "string" ? { userId: identity } : { ...identity };
    if (!userId) throw new AgentDocsError("unauthorized", "The request has no user. Sign in and call again.");
    try {
      return docs.workspace(userId, { actor: actor ?? undefined, ...limits });
    } catch (cause) {
      // A mistyped limit must not give full rights, and it is no fault of the caller's.
      throw new Error(`What authenticate returned is wrong. ${(cause as Error).message}`, { cause });
    }
  }

  /** The error that the caller may hear of. */
  function disclose(error: unknown, request: Request): AgentDocsError {
    if (isCallersFault(error)) return error;
    onError(error, request);
    return serverError();
  }

  async function respond({ req }: Context, route: Route, call: Call): Promise<Response> {
    const [method, path] = route;
    if (method === "POST" && !hasType(req.raw, "application/json")) return wrongType("application/json");
    const hasBody = method === "POST" || method === "PATCH";
    const body = hasBody ? await readJsonBody(req.raw, maxBodyBytes, path === "/-/import") : undefined;
    const parts = { path: req.param(), query: req.query(), body, ifMatch: req.header("if-match") };
    return success(await call(...decodeArguments(route, parts)));
  }

  const app = new Hono({ strict: false }).basePath(basePath.replace(/(?<=.)\/$/, ""));
  const serve = (method: string, path: string, run: (context: Context) => Promise<Response>): void => {
    app.on(method, path, (context) =>
      run(context).catch((error: unknown) =>
        error instanceof Response ? error : failure(disclose(error, context.req.raw)),
      ),
    );
  };

  mapRoutes((route, names) =>
    serve(route[0], route[1], async (context) =>
      respond(context, route, findMethod(await openWorkspace(context.req.raw), names)),
    ),
  );
  serve("GET", eventsPath, async ({ req }) =>
    eventResponse(await openWorkspace(req.raw), req.raw, {
      after: req.header("last-event-id") ?? req.query("after"),
      isPoll: req.query("poll") === "true",
    }),
  );
  serve("GET", recordsPath, async ({ req: { raw } }) =>
    recordsResponse((await openWorkspace(raw)).exportRecords(), (error) => disclose(error, raw)),
  );
  serve("POST", recordsPath, async ({ req: { raw } }) => {
    const workspace = await openWorkspace(raw);
    if (!hasType(raw, jsonLinesType)) return wrongType(jsonLinesType);
    return success(
      await workspace.importRecords(readJsonLines(raw, maxBodyBytes) as AsyncIterable<ExportRecord>),
    );
  });
  serve("GET", openShareRoute[1], (context) =>
    respond(context, openShareRoute, (token) => docs.openShare(token as string)),
  );
  app.notFound(({ req }) => {
    const message = `There is no route for ${req.method} ${req.path}. The routes are under ${basePath}.`;
    return failure(new AgentDocsError("not_found", message));
  });

  return async (request) => app.fetch(request);
}
