import { AgentDocsError, checkOptionNames, type SharedDocument, type Workspace } from "@agent-docs/core";
import { encodeArguments } from "./arguments.ts";
import { EventFeed } from "./event-feed.ts";
import { downloadRecords, uploadRecords } from "./records.ts";
import { defaultBasePath, mapRoutes, openShareRoute, type Route } from "./routes.ts";
import { createSend, readData, type Send } from "./transport.ts";

export interface ClientOptions {
  /**
   * Where the handler is mounted. An origin with no path gets the default one, so end it in `/` for a handler at
   * the root. Default: `/api/agent-documents` on the page's origin.
   */
  baseUrl?: string | URL;
  /** Makes every request, the event stream's too. Wrap the global one to add headers or credentials. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /**
   * `poll` asks for events now and then, for a host that cannot hold a stream open: each second at first, at once
   * after the client's own write, and down to every ten seconds in a quiet workspace. Default: `stream`. A stream
   * that says nothing for its first three seconds counts as buffered, and the client polls for five minutes. A hidden
   * tab polls at most every five seconds.
   */
  events?: "stream" | "poll";
  /** Hears why the event stream failed, before each new attempt. Other calls throw. */
  onStreamError?: (error: unknown) => void;
}

function createSender(options: ClientOptions, factory: string): Send {
  checkOptionNames(options, ["baseUrl", "fetch", "events", "onStreamError"], factory);
  const given = `${options.baseUrl ?? ""}`;
  const baseUrl = /^(https?:\/\/[^/]+)?$/i.test(given) ? given + defaultBasePath : given;
  return createSend(baseUrl, options.fetch ?? ((url, init) => fetch(url, init)));
}

/** Reads the arguments at once, and gives the function that sends them. */
function prepareCall(send: Send, route: Route, args: unknown[]): () => Promise<unknown> {
  const [method] = route;
  const { target, body } = encodeArguments(route, args);
  const headers: HeadersInit = method === "GET" ? {} : { "content-type": "application/json" };
  return async () => readData(await send(target, { method, headers, body }));
}

/**
 * A Workspace whose data is behind `createHandler`. Make a new one when the user changes.
 *
 * A 401 or 403 from the host's own middleware is `unauthorized` or `forbidden`, and keeps its message. A call that
 * fails on the network is not repeated, since a write may have landed. Calls made after `subscribe` wait up to two
 * seconds for the stream to open, so that no event falls between subscribing and reading.
 */
export function createClient(options: ClientOptions = {}): Workspace {
  const send = createSender(options, "createClient");
  const { events = "stream" } = options;
  if (events !== "stream" && events !== "poll")
    throw new AgentDocsError("invalid_input", 'events: pass "stream" or "poll".');
  const feed = new EventFeed(send, events, options.onStreamError);
  const withEvents = async <Result>(call: () => Promise<Result>, mayWrite: boolean): Promise<Result> => {
    await feed.opening;
    const result = await call();
    if (mayWrite) feed.nudge();
    return result;
  };
  return {
    ...mapRoutes(
      (route) =>
        async (...args: unknown[]) =>
          withEvents(prepareCall(send, route, args), route[0] !== "GET"),
    ),
    exportRecords: () => downloadRecords(send),
    importRecords: (records) => withEvents(() => uploadRecords(send, records), true),
    subscribe: (listener, settings) => feed.subscribe(listener, settings),
  } satisfies Partial<Workspace> as unknown as Workspace;
}

/**
 * Reads the document behind a share link. It needs no user. An unknown, expired or revoked token is `not_found`.
 * `content` is Markdown that may hold HTML, so render it safely.
 */
export async function openShare(token: string, options: ClientOptions = {}): Promise<SharedDocument> {
  const call = prepareCall(createSender(options, "openShare"), openShareRoute, [token]);
  return (await call()) as SharedDocument;
}
