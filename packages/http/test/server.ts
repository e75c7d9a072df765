import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { serve } from "@hono/node-server";
import { onTestFinished } from "vitest";
import { type ClientOptions, createClient, createHandler, type HandlerOptions } from "../src/index.ts";

export const json = { "content-type": "application/json" };

export function authenticate(request: Request) {
  return decodeURIComponent(request.headers.get("x-user") ?? "");
}

export function clientOf(baseUrl: string, user: string, options: ClientOptions = {}) {
  const send = options.fetch ?? fetch;
  return createClient({
    ...options,
    baseUrl,
    fetch: (url, init) =>
      send(url, { ...init, headers: { ...init.headers, "x-user": encodeURIComponent(user) } }),
  });
}

/** Gives the origin of a server that is starting, and stops it after the test. */
export async function originOf(server: Server) {
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  if (!server.listening) await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function listenOn(handler: (request: Request) => Promise<Response>) {
  const server = serve({
    fetch: handler,
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  }) as Server;
  return { server, origin: await originOf(server) };
}

/** The handler on a real loopback socket. */
export async function startServer(options: Partial<HandlerOptions> = {}, storage = inMemoryStorage()) {
  const docs = createAgentDocs({ storage });
  onTestFinished(() => docs.close());
  const handler = createHandler(docs, { authenticate, ...options });
  const { server, origin } = await listenOn(handler);
  const baseUrl = origin + (options.basePath ?? "/api/agent-documents");
  return {
    docs,
    server,
    handler,
    baseUrl,
    client: (user = "ann", settings: ClientOptions = {}) => clientOf(baseUrl, user, settings),
    async call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
      const response = await fetch(baseUrl + path, {
        method,
        headers: { ...json, "x-user": "ann", ...headers },
        body: typeof body === "string" ? body : JSON.stringify(body),
      });
      return { status: response.status, headers: response.headers, body: await response.json() };
    },
  };
}
