import type { Edit } from "../../api/edits.ts";
import type { Binding } from "../bind-tools.ts";
import type { Draft } from "../definition.ts";
import { removeRefs } from "../output/echoes.ts";

const intervalMs = 100;
/** Over a slow connection, previews are skipped rather than piled up. */
const mostUnsent = 3;
/** A stream that fails, or ends in faulty JSON, tells no tool. Its preview ends after this long a silence. */
const silenceMs = 30_000;
let sdk: typeof import("ai") | undefined;
const proseKeys = new Set(["content", "markdown", "replace"]);

/** Leaves out the last value if it is an id, ref or search text that may still be growing. */
function withoutOpenValue(value: unknown): void {
  if (typeof value !== "object" || value === null) return;
  const [key, last] = Object.entries(value).at(-1) ?? [];
  if (typeof last === "object") withoutOpenValue(last);
  else if (key !== undefined && !proseKeys.has(key)) Reflect.deleteProperty(value, key);
}

/** The preview of one call whose arguments are streaming. It never delays the stream, and never fails it. */
export class StreamingPreview {
  readonly #binding: Binding;
  readonly #toolCallId: string;
  readonly #onEnd: () => void;
  #text = "";
  #sentLength = 0;
  #sentAt = 0;
  #unsent = 0;
  #docId: string | undefined;
  #sending: Promise<void> = Promise.resolve();
  #silence: ReturnType<typeof setTimeout> | undefined;

  constructor(binding: Binding, toolCallId: string, signal: AbortSignal | undefined, onEnd: () => void) {
    this.#binding = binding;
    this.#toolCallId = toolCallId;
    const end = (): void => void this.end();
    signal?.addEventListener("abort", end);
    this.#onEnd = () => {
      signal?.removeEventListener("abort", end);
      onEnd();
    };
  }

  /** Each preview parses all the text so far, so they get rarer as it grows. */
  add(delta: string): void {
    this.#text += delta;
    if (this.#unsent > mostUnsent) return;
    const grown = this.#text.length > this.#sentLength * 1.125;
    if (!grown && Date.now() - this.#sentAt < intervalMs) return;
    this.#sentLength = this.#text.length;
    this.#sentAt = Date.now();
    const text = this.#text;
    this.#send(async () => {
      sdk ??= await import("ai");
      const { value } = await sdk.parsePartialJson(text);
      withoutOpenValue(value);
      await this.#show(value);
    });
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.end(), silenceMs);
    (this.#silence as { unref?: () => void }).unref?.();
  }

  complete(input: unknown): void {
    this.#send(() => this.#show(input));
  }

  end(): Promise<void> {
    clearTimeout(this.#silence);
    this.#onEnd();
    this.#send(async () => {
      const docId = this.#docId;
      this.#docId = undefined;
      if (docId !== undefined) await this.#publish({ docId, edits: [] }, true);
    });
    return this.#sending;
  }

  #send(work: () => Promise<void>): void {
    this.#unsent++;
    this.#sending = this.#sending
      .then(work)
      .catch(() => {})
      .finally(() => this.#unsent--);
  }

  /** Throws while the arguments are too few to make sense, which leaves the last preview standing. */
  async #show(input: unknown): Promise<void> {
    const { definition, state } = this.#binding;
    const draft = definition.draft?.(definition.input.parse(input));
    if (!draft || (draft.edits.length === 0 && draft.content === undefined)) return;
    const clean = (text: string): string => removeRefs(text.toWellFormed(), (ref) => state.shown.has(ref));
    const edits = draft.edits.map(
      (edit): Edit => ("content" in edit ? { ...edit, content: clean(edit.content) } : edit),
    );
    await this.#publish({ docId: draft.docId, edits, content: draft.content && clean(draft.content) }, false);
    this.#docId = draft.docId;
  }

  #publish({ docId, edits, content }: Draft, done: boolean): Promise<void> {
    const preview = { toolCallId: this.#toolCallId, documentId: docId, edits, done };
    return this.#binding.state.workspace.proposals.preview(
      content === undefined ? preview : { ...preview, content },
    );
  }
}
