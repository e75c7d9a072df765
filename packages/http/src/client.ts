import type { SharedDocument, Workspace } from "@agent-docs/core";
import { encodeArguments } from "./arguments.ts";
import { EventFeed } from "./event-feed.ts";
import type { Route } from "./routes/route.ts";
import { defaultBasePath, mapRoutes, openShareRoute } from "./routes.ts";
import { createSend, dataOf, type Send } from "./transport.ts";

export interface ClientOptions {
  /**
   * Where the handler is mounted. An origin with no path gets the default one, so end it in `/` for a handler at
   * the root. Default: `/api/agent-documents` on the page's origin.
   */
  baseUrl?: string | URL;
  /** Makes every request, the event stream's too. Wrap the global one to add headers or credentials. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Hears why the event stream failed, before each new attempt. Other calls throw. */
  onStreamError?: (error: unknown) => void;
}

function senderOf(options: ClientOptions): Send {
  const given = `${options.baseUrl ?? ""}`;
  const baseUrl = /^(https?:\/\/[^/]+)?$/i.test(given) ? given + defaultBasePath : given;
  return createSend(baseUrl, options.fetch ?? ((url, init) => fetch(url, init)));
}

/** The arguments are read at once, and sent after `ready`. */
async function call(send: Send, route: Route, args: unknown[], ready?: Promise<void>): Promise<unknown> {
  const [method] = route;
  const { target, body } = encodeArguments(route, args);
  const headers: HeadersInit = method === "GET" ? {} : { "content-type": "application/json" };
  await ready;
  return dataOf(await send(target, { method, headers, body }));
}

/** A Workspace whose data is behind `createHandler`. Make a new one when the user changes. */
export function createClient(options: ClientOptions = {}): Workspace {
  const send = senderOf(options);
  const feed = new EventFeed(send, options.onStreamError);
  const methods = mapRoutes(
    (route) =>
      (...args: unknown[]) =>
        call(send, route, args, feed.opening),
  );
  return { ...methods, subscribe: (listener, settings) => feed.subscribe(listener, settings) } as Workspace;
}

/** Reads the document behind a share link. It needs no user. */
export function openShare(token: string, options: ClientOptions = {}): Promise<SharedDocument> {
  return call(senderOf(options), openShareRoute, [token]) as Promise<SharedDocument>;
}
