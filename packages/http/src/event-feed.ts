import {
  AgentDocsError,
  checkOptionNames,
  type SubscribeOptions,
  type WorkspaceEvent,
} from "@agent-docs/core";
import { type Connection, connect, type EventMode } from "./event-connection.ts";
import type { Send } from "./transport.ts";

interface Subscriber {
  listener: (event: WorkspaceEvent) => void;
  /** Cleared once it has been called. */
  onReady: ((seq: number) => void) | undefined;
  /** The last commit that it has heard of; unknown until the stream is ready. */
  seq: number | undefined;
}

/** How long calls wait for a stream that does not open. */
const openingMs = 2000;

/** Shares one connection among a client's subscribers, each at its own place in the events. */
export class EventFeed {
  /** Calls wait for this, so that whoever subscribes and then reads or writes misses nothing in between. */
  opening: Promise<void> | undefined;
  readonly #send: Send;
  readonly #mode: EventMode;
  readonly #onError: ((error: unknown) => void) | undefined;
  readonly #subscribers = new Set<Subscriber>();
  #connection: Connection | undefined;
  #opened: (() => void) | undefined;
  /** The newest commit, once the connection has said. */
  #head: number | undefined;

  constructor(send: Send, mode: EventMode, onError?: (error: unknown) => void) {
    this.#send = send;
    this.#mode = mode;
    this.#onError = onError;
  }

  subscribe(listener: Subscriber["listener"], options: SubscribeOptions = {}): () => void {
    checkOptionNames(options, ["after", "onReady"], "subscribe");
    const { after, onReady } = options;
    // The server would refuse the connection, and the other subscribers share it.
    if (after !== undefined && !(Number.isSafeInteger(after) && after >= 0))
      throw new AgentDocsError("invalid_input", "after: expected an event's sequence number.");
    const head = this.#head;
    const subscriber: Subscriber = { listener, onReady, seq: after ?? head };
    this.#subscribers.add(subscriber);
    if (!this.#connection || subscriber.seq !== head) this.#connect();
    else if (head !== undefined) queueMicrotask(() => this.#announce(subscriber, head));
    return () => {
      if (!this.#subscribers.delete(subscriber) || this.#subscribers.size > 0) return;
      this.#connection?.close();
      this.#opened?.();
      this.#connection = this.#head = undefined;
    };
  }

  /** This client has just written. */
  nudge(): void {
    this.#connection?.nudge();
  }

  #connect(): void {
    this.#connection?.close();
    this.#head = undefined;
    this.opening ??= new Promise((resolve) => {
      const timer = setTimeout(() => this.#opened?.(), openingMs);
      this.#opened = (): void => {
        clearTimeout(timer);
        this.opening = this.#opened = undefined;
        resolve();
      };
    });
    this.#connection = connect(
      this.#send,
      {
        after: () => {
          const known = [...this.#subscribers].flatMap(({ seq }) => seq ?? []);
          return known.length > 0 ? Math.min(...known) : undefined;
        },
        onEvents: (events, seq) => this.#deliver(events, seq),
        onReady: (seq) => this.#ready(seq),
        onError: (error) => {
          this.#opened?.();
          this.#guard(() => this.#onError?.(error));
        },
      },
      this.#mode,
    );
  }

  #deliver(events: WorkspaceEvent[], seq: number | undefined): void {
    if (seq !== undefined && this.#head !== undefined) this.#head = seq;
    for (const subscriber of [...this.#subscribers]) {
      if (seq !== undefined) {
        if (subscriber.seq === undefined || subscriber.seq >= seq) continue;
        this.#announce(subscriber, subscriber.seq);
        subscriber.seq = seq;
      }
      for (const event of events) this.#tell(subscriber, () => subscriber.listener(event));
    }
  }

  #ready(seq: number): void {
    const callsWentAhead = this.opening === undefined;
    this.#head = seq;
    this.#opened?.();
    for (const subscriber of [...this.#subscribers]) {
      // It may have read before the stream opened; or it is ahead of a database that was put back.
      const lostTrack = subscriber.seq === undefined ? callsWentAhead : subscriber.seq > seq;
      this.#announce(subscriber, Math.min(subscriber.seq ?? seq, seq));
      subscriber.seq = seq;
      if (lostTrack) this.#tell(subscriber, () => subscriber.listener({ type: "reset", seq }));
    }
  }

  #announce(subscriber: Subscriber, seq: number): void {
    const { onReady } = subscriber;
    subscriber.onReady = undefined;
    this.#tell(subscriber, () => onReady?.(seq));
  }

  #tell(subscriber: Subscriber, call: () => unknown): void {
    if (this.#subscribers.has(subscriber)) this.#guard(call);
  }

  /** A callback that throws or rejects must not cost the subscribers their events, or end the process. */
  #guard(call: () => unknown): void {
    new Promise((resolve) => resolve(call())).catch((error: unknown) => console.error(error));
  }
}
