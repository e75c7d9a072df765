import type { Permissions } from "@agent-docs/core";
import type { Draft } from "./draft-format.ts";

/** The part of `localStorage` that drafts need. */
export type DraftStorage = Pick<Storage, "length" | "key" | "getItem" | "setItem" | "removeItem">;

/** A draft that no page was looking after. */
export interface ClaimedDraft {
  draft: Draft;
  /** Lets go of it. It is removed once it is `restored`, or if it is `unusable` and old. */
  release(outcome: "restored" | "unusable" | "untried"): void;
}

/** How long a draft waits for a document that is gone or may not be written, in case that changes. */
const maxUnusableAge = 30 * 24 * 60 * 60_000;

/** The keys that this page holds. Web Locks tell the other tabs, and end when a tab does. */
const held = new Set<string>();

/** Gives the function that lets go of the key, or nothing if it is held elsewhere. */
function hold(key: string): Promise<(() => void) | undefined> {
  if (held.has(key)) return Promise.resolve(undefined);
  held.add(key);
  return new Promise((resolve) => {
    const keep = (isFree: boolean): Promise<unknown> =>
      new Promise<void>((release) => {
        resolve(isFree ? release : undefined);
        if (!isFree) release();
      }).then(() => held.delete(key));
    const locks: LockManager | undefined = globalThis.navigator?.locks;
    if (locks)
      locks.request(key, { ifAvailable: true }, (lock) => keep(lock !== null)).catch(() => keep(true));
    else void keep(true);
  });
}

/** Keeps one editor's draft in the browser, and finds those that the same person's other pages have left. */
export class Drafts {
  readonly #storage: DraftStorage;
  readonly #ownerPrefix: string;
  readonly #documentPrefix: string;
  #own: { key: string; holding: ReturnType<typeof hold> } | undefined;

  constructor(storage: DraftStorage, { userId, actor }: Permissions, documentId: string) {
    this.#storage = storage;
    this.#ownerPrefix = `agent-docs:draft:${encodeURIComponent(userId)}:${encodeURIComponent(actor)}:`;
    this.#documentPrefix = `${this.#ownerPrefix}${encodeURIComponent(documentId)}:`;
  }

  keep(draft: Draft): void {
    if (!this.#own) {
      const key = this.#documentPrefix + Math.random().toString(36).slice(2);
      this.#own = { key, holding: hold(key) };
    }
    try {
      this.#storage.setItem(this.#own.key, JSON.stringify(draft));
    } catch {
      // The storage is full. The text is still in the editor, and the browser asks before it leaves the page.
    }
  }

  remove(): void {
    if (this.#own) this.#storage.removeItem(this.#own.key);
    this.leave();
  }

  /** Leaves the draft for the next editor to find. */
  leave(): void {
    void this.#own?.holding.then((release) => release?.());
    this.#own = undefined;
  }

  /** Takes over this document's drafts that no page holds. */
  async claim(): Promise<ClaimedDraft[]> {
    const claimed: ClaimedDraft[] = [];
    for (const key of this.#listKeys(this.#documentPrefix)) {
      const letGo = await hold(key);
      const draft = letGo && this.#read(key);
      if (!draft) {
        letGo?.();
        continue;
      }
      const release: ClaimedDraft["release"] = (outcome) => {
        const hasExpired = outcome === "unusable" && Date.now() - draft.keptAt > maxUnusableAge;
        if (outcome === "restored" || hasExpired) this.#storage.removeItem(key);
        letGo();
      };
      claimed.push({ draft, release });
    }
    return claimed;
  }

  /** The other documents that have a draft which this page does not hold. */
  listOtherDocuments(): string[] {
    const keys = this.#listKeys(this.#ownerPrefix).filter((key) => !key.startsWith(this.#documentPrefix));
    return [...new Set(keys.map((key) => decodeURIComponent(key.split(":").at(-2) ?? "")))];
  }

  #listKeys(prefix: string): string[] {
    const keys = Array.from({ length: this.#storage.length }, (_, index) => this.#storage.key(index) ?? "");
    return keys.filter((key) => key.startsWith(prefix) && !held.has(key));
  }

  #read(key: string): Draft | undefined {
    try {
      const draft: Draft = JSON.parse(this.#storage.getItem(key) ?? "");
      return Array.isArray(JSON.parse(draft.base)) && draft.later.every(Array.isArray) ? draft : undefined;
    } catch {
      return undefined;
    }
  }
}
