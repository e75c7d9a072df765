import type { WorkspaceEvent } from "@agent-docs/core";
import { createParser } from "eventsource-parser";
import { heartbeatMs } from "./envelope.ts";
import { eventsPath } from "./routes.ts";
import type { Send } from "./transport.ts";

export interface ConnectionHandlers {
  /** The sequence number to resume from, asked before each attempt. */
  after(): number | undefined;
  /** One commit's events, or previews, which have no `seq`. */
  onEvents(events: WorkspaceEvent[], seq: number | undefined): void;
  /** The replay is over. */
  onReady(seq: number): void;
  onError(error: unknown): void;
}

const firstRetryMs = 200;
const lastRetryMs = 10_000;
const hiddenPollMs = 5000;

/** Absent outside a browser's window. */
const page = (): Document | undefined => globalThis.document;

/** Reads the event stream until it ends or `attempt` is aborted. Resolves to whether it became ready. */
async function readStream(
  send: Send,
  handlers: ConnectionHandlers,
  attempt: AbortController,
): Promise<boolean> {
  let ready = false;
  const parser = createParser({
    onEvent: ({ event, id, data }) => {
      if (attempt.signal.aborted) return;
      if (event !== "ready") return handlers.onEvents(JSON.parse(data), id ? Number(id) : undefined);
      ready = true;
      handlers.onReady(Number(data));
    },
  });
  // A connection can die without a word, as when a laptop changes networks.
  const watch = (): ReturnType<typeof setTimeout> => setTimeout(() => attempt.abort(), heartbeatMs * 2.5);
  let watchdog = watch();
  try {
    const after = handlers.after();
    const { signal } = attempt;
    const target = after === undefined ? eventsPath : `${eventsPath}?after=${after}`;
    const { body } = await send(target, { headers: { accept: "text/event-stream" }, signal });
    const write = (text: string): void => {
      clearTimeout(watchdog);
      watchdog = watch();
      parser.feed(text);
      if (ready && page()?.hidden) attempt.abort();
    };
    await body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }), { signal });
  } catch (error) {
    if (!attempt.signal.aborted) handlers.onError(error);
  }
  clearTimeout(watchdog);
  return ready;
}

/**
 * Keeps one event stream open until the returned function is called. A hidden tab polls instead: browsers
 * allow six HTTP/1.1 connections to a host, so six open tabs would block every other request.
 */
export function connect(send: Send, handlers: ConnectionHandlers): () => void {
  let attempt: AbortController | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;

  async function open(): Promise<void> {
    clearTimeout(retry);
    attempt?.abort();
    const current = new AbortController();
    attempt = current;
    const ready = await readStream(send, handlers, current);
    if (attempt !== current) return;
    failures = ready ? 0 : failures + 1;
    const backoff = Math.min(firstRetryMs * 2 ** failures, lastRetryMs) * (0.5 + Math.random() / 2);
    retry = setTimeout(open, page()?.hidden ? Math.max(backoff, hiddenPollMs) : backoff);
  }

  page()?.addEventListener("visibilitychange", open);
  void open();
  return () => {
    page()?.removeEventListener("visibilitychange", open);
    clearTimeout(retry);
    attempt?.abort();
    attempt = undefined;
  };
}
