import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Speaks the chat completions protocol. Told "Refuse", it answers 401 and quotes the key, as providers do. */
export async function fakeProvider() {
  const authorizations: unknown[] = [];
  const server = createServer(async (request, response) => {
    const { model, messages } = (await json(request)) as { model: string; messages: unknown[] };
    const { authorization } = request.headers;
    authorizations.push(authorization);
    if (JSON.stringify(messages.at(-1)).includes("Refuse"))
      return response.writeHead(401).end(JSON.stringify({ error: { message: `Bad key: ${authorization}` } }));
    const choices = [{ delta: { content: `Hello from ${model}` }, finish_reason: "stop" }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return { baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, authorizations };
}
