import { AgentDocsError, type Workspace, type WorkspaceEvent } from "@agent-docs/core";
import { heartbeatMs } from "./envelope.ts";
import { privateHeaders } from "./responses.ts";

/** The stream then ends and the client resumes, so a user who has signed out stops hearing events. */
const lifetimeMs = 5 * 60_000;
/** A reader this far behind is dropped rather than buffered for. It resumes where it stopped. */
const backlogBytes = 4 * 1024 * 1024;

const headers = {
  ...privateHeaders,
  "content-type": "text/event-stream; charset=utf-8",
  // Compression middleware and nginx would hold events back.
  "cache-control": `${privateHeaders["cache-control"]}, no-transform`,
  "x-accel-buffering": "no",
};

/**
 * The workspace's events after the sequence number `after`, as server-sent events. Each message holds the
 * whole of one commit, so a connection that breaks between messages loses nothing. A poll ends after `ready`.
 */
export function eventResponse(
  workspace: Workspace,
  request: Request,
  { after, isPoll }: { after: string | undefined; isPoll: boolean },
): Response {
  if (after !== undefined && !/^\d{1,16}$/.test(after))
    throw new AgentDocsError(
      "invalid_input",
      "`after` and Last-Event-ID must be an event's sequence number.",
    );
  // Nobody would read or cancel the stream.
  if (request.method === "HEAD" || request.signal.aborted) return new Response(null, { headers });

  const encoder = new TextEncoder();
  let controller: ReadableStreamDefaultController<Uint8Array>;
  const body = new ReadableStream<Uint8Array>(
    {
      start: (given) => {
        controller = given;
      },
      cancel: release,
    },
    new ByteLengthQueuingStrategy({ highWaterMark: backlogBytes }),
  );
  let open = true;
  let batch: WorkspaceEvent[] = [];
  let batchSeq: number | undefined;

  function send(text: string): void {
    if (!open) return;
    if ((controller.desiredSize ?? 0) <= 0) end();
    else controller.enqueue(encoder.encode(text));
  }

  function flush(): void {
    if (batch.length === 0) return;
    send(`${batchSeq === undefined ? "" : `id: ${batchSeq}\n`}data: ${JSON.stringify(batch)}\n\n`);
    batch = [];
  }

  function gather(event: WorkspaceEvent): void {
    const seq = "seq" in event ? event.seq : undefined;
    if (seq !== batchSeq) flush();
    batchSeq = seq;
    if (batch.push(event) === 1) queueMicrotask(flush);
  }

  function release(): void {
    open = false;
    unsubscribe();
    stopProbe();
    clearInterval(heartbeat);
    clearTimeout(expiry);
    request.signal.removeEventListener("abort", end);
  }

  function end(): void {
    if (!open) return;
    release();
    controller.close();
  }

  const unsubscribe = workspace.subscribe(gather, { after: after === undefined ? undefined : Number(after) });
  // A later subscription with nothing to replay is ready once the replay is out, and knows the newest commit.
  const stopProbe = workspace.subscribe(() => {}, {
    onReady: (seq) => {
      stopProbe();
      flush();
      send(`event: ready\nid: ${seq}\ndata: ${seq}\n\n`);
      if (isPoll) end();
    },
  });
  const heartbeat = setInterval(() => send(":\n\n"), heartbeatMs);
  const expiry = setTimeout(end, isPoll ? heartbeatMs : lifetimeMs);
  request.signal.addEventListener("abort", end);
  return new Response(body, { headers });
}
