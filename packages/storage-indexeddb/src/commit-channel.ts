/** Tells the database's other connections, in any tab or worker, whose data has changed. */
export class CommitChannel {
  readonly #name: string;
  #channel: BroadcastChannel | undefined;

  constructor(databaseName: string) {
    this.#name = `agent-docs:${databaseName}`;
  }

  announce(userId: string): void {
    this.#open().postMessage(userId);
  }

  listen(userId: string, wake: () => void): () => void {
    const channel = this.#open();
    const listener = ({ data }: MessageEvent): void => {
      if (data === userId) wake();
    };
    channel.addEventListener("message", listener);
    return () => channel.removeEventListener("message", listener);
  }

  close(): void {
    this.#channel?.close();
    this.#channel = undefined;
  }

  #open(): BroadcastChannel {
    if (this.#channel) return this.#channel;
    const channel: BroadcastChannel & { unref?: () => void } = new BroadcastChannel(this.#name);
    // In Node, an open channel would keep a finished script alive.
    channel.unref?.();
    this.#channel = channel;
    return channel;
  }
}
