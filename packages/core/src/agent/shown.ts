import type { ModelMessage } from "ai";
import { digestText } from "../common/hash.ts";
import { listParts } from "./middleware/transcript.ts";
import { once } from "./once.ts";
import { listStrings } from "./words.ts";

/** Enough for many pages; a long-lived tool set forgets the oldest beyond it. */
const capacity = 40_000;

/** What a model knew when it wrote one call. Results of calls made beside it do not count. */
export interface Known {
  /** The last version of the document whose whole body it had seen or written. */
  version(docId: string): number | undefined;
  /** It had been given this ref or proposal id. */
  has(name: string): boolean;
  /** It had been given this ref by a read of the document, and not just by a search. */
  hasRead(ref: string): boolean;
  hasText(text: string): boolean;
}

/** The text of the conversation's calls and results. A server that keeps nothing between requests has only these. */
function readTraffic(messages: readonly ModelMessage[], toolSuffix: string): string {
  const values = messages.flatMap(listParts).flatMap((part): unknown[] => {
    if (!("toolName" in part) || !part.toolName.endsWith(toolSuffix)) return [];
    return [part.type === "tool-result" ? part.output : part.input];
  });
  return listStrings(values).join("\n");
}

const listNames = (text: string): Set<string> => new Set(text.match(/\w+/g));

/** What one tool set has shown to its model. */
export class Shown {
  readonly #versions = new Map<string, { version: number; since: number }>();
  /** Refs, proposal ids and digests of texts, each with the tick at which it was first shown. */
  readonly #names = new Map<string, number>();
  #tick = 0;

  /** What the model knows at this moment, with the conversation so far. */
  snapshot(messages: readonly ModelMessage[] = []): Known {
    const now = this.#tick;
    const noted = (name: string): boolean => (this.#names.get(name) ?? Number.POSITIVE_INFINITY) <= now;
    const traffic = once(() => readTraffic(messages, ""));
    const names = once(() => listNames(traffic()));
    const readRefs = once(() => listNames(readTraffic(messages, "getDocText")));
    return {
      version: (docId) => {
        const known = this.#versions.get(docId);
        return known && known.since <= now ? known.version : undefined;
      },
      has: (name) => noted(name) || names().has(name),
      hasRead: (ref) => noted(`read ${ref}`) || readRefs().has(ref),
      hasText: (text) => noted(digestText(text.trim())) || traffic().includes(text.trim()),
    };
  }

  version(docId: string): number | undefined {
    return this.#versions.get(docId)?.version;
  }

  /** A read showed this version's whole body. */
  noteVersion(docId: string, version: number): void {
    if (this.version(docId) !== version) this.#versions.set(docId, { version, since: ++this.#tick });
  }

  /** The model wrote this version's whole body, or has shown that it knows it. */
  noteOwnVersion(docId: string, version: number): void {
    this.#versions.set(docId, { version, since: 0 });
  }

  /** The model made this version. If it knew the one before, it knows this one. */
  noteOwnChange(docId: string, version: number): void {
    const known = this.#versions.get(docId);
    if (known?.version === version - 1) known.version = version;
    this.noteChange(docId, version);
  }

  forgetVersion(docId: string): void {
    this.#versions.delete(docId);
  }

  /** The model has seen what this version changed. */
  noteChange(docId: string, version: number): void {
    this.note([changeName(docId, version)]);
  }

  noteText(text: string): void {
    this.note([digestText(text.trim())]);
  }

  noteRead(refs: readonly string[]): void {
    this.note([...refs, ...refs.map((ref) => `read ${ref}`)]);
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  note(names: Iterable<string>): void {
    this.#tick++;
    for (const name of names) if (!this.#names.has(name)) this.#names.set(name, this.#tick);
    for (const oldest of this.#names.keys()) {
      if (this.#names.size <= capacity) break;
      this.#names.delete(oldest);
    }
  }
}

/** The name under which `Known.has` finds the change that made a version. */
export function changeName(docId: string, version: number): string {
  return `change ${version} of ${docId}`;
}
