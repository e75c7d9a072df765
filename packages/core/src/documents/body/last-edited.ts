import type { Row } from "../../storage/tables.ts";
import type { Loaded } from "./layout.ts";

/** A live document's row, and as much of its body as has been read. */
export interface Opening {
  row: Row<"documents">;
  loaded: Loaded;
}

export interface Edited extends Opening {
  /** The user's sequence number at which this holds. */
  seq: number;
}

const keptMs = 10_000;
const mostUsers = 64;
const mostBytes = 16 * 1024 * 1024;

/**
 * The document that each user last wrote, so that the next edit of a burst needs no read. That edit still commits
 * against `seq`, so one that has gone out of date costs a retry and never a wrong result.
 */
export class LastEdited {
  readonly #byUser = new Map<string, Edited & { until: number }>();
  #bytes = 0;

  /** Removes it: only a commit puts it back. */
  take(userId: string): Edited | undefined {
    const edited = this.#byUser.get(userId);
    if (!edited) return undefined;
    this.#byUser.delete(userId);
    this.#bytes -= edited.row.size;
    return edited.until > Date.now() ? edited : undefined;
  }

  put(userId: string, edited: Edited): void {
    const now = Date.now();
    this.#byUser.set(userId, { ...edited, until: now + keptMs });
    this.#bytes += edited.row.size;
    for (const [oldest, { until }] of this.#byUser) {
      if (until > now && this.#byUser.size <= mostUsers && this.#bytes <= mostBytes) break;
      this.take(oldest);
    }
  }
}
