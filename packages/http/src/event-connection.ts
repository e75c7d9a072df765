import { AgentDocsError, type WorkspaceEvent } from "@agent-docs/core";
import { createParser } from "eventsource-parser";
import { heartbeatMs } from "./envelope.ts";
import { eventsPath } from "./routes.ts";
import { foreignAnswer, type Send } from "./transport.ts";

export interface ConnectionHandlers {
  /** The sequence number to resume from, asked before each attempt. */
  after(): number | undefined;
  /** One commit's events, or previews, which have no `seq`. */
  onEvents(events: WorkspaceEvent[], seq: number | undefined): void;
  /** The replay is over. */
  onReady(seq: number): void;
  onError(error: unknown): void;
}

export interface Connection {
  /** Something has just been written. A connection that polls asks at once. */
  nudge(): void;
  close(): void;
}

/** A poll is a stream that the server ends after the replay, so nothing between can hold it back. */
export type EventMode = "stream" | "poll";

/** `silent`: nothing failed, but `ready` did not come in time. */
type Ending = "ready" | "silent" | "failed";

const firstRetryMs = 200;
const lastRetryMs = 10_000;
/** A stream says `ready` at once, unless a proxy is buffering it. */
const readyMs = 3000;
/** After that, the client polls for this long before it tries a stream again. */
const fallbackMs = 5 * 60_000;
const quickestPollMs = 1000;
const hiddenPollMs = 5000;
const slowestPollMs = 10_000;

/** Absent outside a browser's window. */
const page = (): Document | undefined => globalThis.document;

/** Reads events until the response ends or `attempt` is aborted. */
async function readEvents(
  send: Send,
  handlers: ConnectionHandlers,
  mode: EventMode,
  attempt: AbortController,
): Promise<Ending> {
  const { signal } = attempt;
  let isReady = false;
  let hasEvents = false;
  const parser = createParser({
    onEvent: ({ event, id, data }) => {
      if (signal.aborted) return;
      hasEvents = true;
      if (event !== "ready") return handlers.onEvents(JSON.parse(data), id ? Number(id) : undefined);
      isReady = true;
      handlers.onReady(Number(data));
    },
  });
  // A connection can also die without a word, as when a laptop changes networks.
  const watch = (): ReturnType<typeof setTimeout> =>
    setTimeout(() => attempt.abort(), isReady || mode === "poll" ? heartbeatMs * 2.5 : readyMs);
  let watchdog = watch();
  try {
    const after = handlers.after();
    const query = [mode === "poll" && "poll=true", after !== undefined && `after=${after}`]
      .filter(Boolean)
      .join("&");
    const { body, status } = await send(eventsPath + (query && `?${query}`), {
      headers: { accept: "text/event-stream" },
      signal,
    });
    const write = (text: string): void => {
      parser.feed(text);
      clearTimeout(watchdog);
      watchdog = watch();
    };
    await body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }), { signal });
    // An app's own index page, say, where the handler is not mounted.
    if (!hasEvents) throw foreignAnswer(status);
  } catch (error) {
    if (!signal.aborted) handlers.onError(error);
  }
  clearTimeout(watchdog);
  return isReady ? "ready" : signal.aborted ? "silent" : "failed";
}

/**
 * Keeps events coming until it is closed. A hidden tab always polls: browsers allow six HTTP/1.1 connections to
 * a host, so six open tabs would block every other request.
 */
export function connect(send: Send, handlers: ConnectionHandlers, preferred: EventMode): Connection {
  let attempt: AbortController | undefined;
  /** Set only between attempts. */
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;
  let pollUntil = preferred === "poll" ? Number.POSITIVE_INFINITY : 0;
  let activeAt = Date.now();
  /** Something was written after the current attempt began, so a poll may miss it. */
  let isNudged = false;

  const onEvents: ConnectionHandlers["onEvents"] = (events, seq) => {
    activeAt = Date.now();
    handlers.onEvents(events, seq);
  };

  function chooseDelay(ending: Ending, mode: EventMode): number {
    failures = ending === "ready" ? 0 : failures + 1;
    const backoff = Math.min(firstRetryMs * 2 ** failures, lastRetryMs) * (0.5 + Math.random() / 2);
    if (mode === "stream") return backoff;
    // Each poll reads the database, so a quiet workspace is asked less and less often.
    const pause = Math.min(Math.max(quickestPollMs, (Date.now() - activeAt) / 6), slowestPollMs);
    return Math.max(backoff, pause, page()?.hidden ? hiddenPollMs : 0);
  }

  function stop(): void {
    clearTimeout(timer);
    attempt?.abort();
    attempt = timer = undefined;
  }

  async function open(): Promise<void> {
    stop();
    isNudged = false;
    const current = new AbortController();
    attempt = current;
    const mode = page()?.hidden || Date.now() < pollUntil ? "poll" : "stream";
    const ending = await readEvents(send, { ...handlers, onEvents }, mode, current);
    if (attempt !== current) return;
    if (mode === "stream" && ending === "silent") {
      pollUntil = Date.now() + fallbackMs;
      const message = "The event stream stays silent, as behind a proxy that buffers it. Polling instead.";
      handlers.onError(new AgentDocsError("storage_failed", message));
      if (attempt === current) void open();
      return;
    }
    timer = setTimeout(open, isNudged && mode === "poll" ? 0 : chooseDelay(ending, mode));
  }

  page()?.addEventListener("visibilitychange", open);
  void open();
  return {
    nudge() {
      activeAt = Date.now();
      isNudged = true;
      if (timer !== undefined && failures === 0) void open();
    },
    close() {
      page()?.removeEventListener("visibilitychange", open);
      stop();
    },
  };
}
