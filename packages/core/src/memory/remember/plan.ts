import { AgentDocsError } from "../../api/errors.ts";
import type { Remembered, RememberInput } from "../../api/memory.ts";
import { titleFromContent } from "../../documents/excerpt.ts";
import { type FieldPatch, type Fields, storedFields } from "../../documents/fields.ts";
import { foldKey, foldText, repeatsText } from "../../documents/memory-digests.ts";
import { fromIso, toIso } from "../../kernel/time.ts";
import { ownTitle } from "../render/lines.ts";
import { isExpired, type MemoryRow } from "../rows.ts";

/** One text of a memory, and when and where it was learned. */
export interface Statement extends Pick<RememberInput, "sessionId" | "source"> {
  content: string;
  at: number;
}

/** One memory, as the inputs so far leave it. */
export interface PlannedMemory extends Pick<RememberInput, "category" | "pinned" | "tags" | "metadata"> {
  /** Undefined for a memory that the inputs create. */
  stored: MemoryRow | undefined;
  current: Statement;
  title: string;
  key: string | null;
  expiresAt: number | null;
  /** The texts that the inputs brought and that only history will hold. */
  passed: Statement[];
}

export interface PlannedOutcome extends Pick<Remembered, "outcome" | "superseded"> {
  target: PlannedMemory;
}

/** The same words under another key or another title are another fact, as "Blue" is for a car and for a wall. */
function isRepeat(target: PlannedMemory, { key, title }: RememberInput): boolean {
  const kept = ownTitle(target.title, target.current.content);
  return (!key || !target.key) && (!title || !kept || foldText(title) === foldText(kept));
}

function changedMeanwhile(found: PlannedMemory | undefined): AgentDocsError {
  const { id, version, text } = found?.stored ?? {};
  if (id === undefined)
    return new AgentDocsError("conflict", "The memory has been deleted, and nothing was written.");
  const message = `The memory ${JSON.stringify(id)} has changed, and nothing was written. Redo the change on what it says now.`;
  return new AgentDocsError("conflict", message, { id, version, content: text ?? "" });
}

/** Works out what each input does, in turn, to the stored memories and to those of the inputs before it. */
export class RememberPlan {
  readonly #now: number;
  readonly #byId = new Map<string, PlannedMemory>();
  readonly #byKey = new Map<string, PlannedMemory>();
  readonly #byText = new Map<string, Set<PlannedMemory>>();

  /** `stored` holds every live memory that an input may concern, with the time of its text. */
  constructor(stored: readonly { row: MemoryRow; at: number }[], now: number) {
    this.#now = now;
    // Format 1 let two spellings of a key live side by side. The later one holds it.
    for (const { row, at } of stored.toSorted((a, b) => a.row.seq - b.row.seq)) {
      const { title, key, expiresAt } = row;
      const target = {
        stored: row,
        current: { content: row.text ?? "", at },
        title,
        key,
        expiresAt,
        passed: [],
      };
      this.#byId.set(row.id, target);
      this.#file(target);
    }
  }

  /** The memory that the input would rewrite or repeat. */
  find(input: RememberInput): PlannedMemory | undefined {
    const holder = input.key === undefined ? undefined : this.#byKey.get(foldKey(input.key));
    if (holder || input.replaces) return holder ?? this.#byId.get(input.replaces?.id ?? "");
    return [...(this.#byText.get(foldText(input.content)) ?? [])].find((twin) => isRepeat(twin, input));
  }

  add(input: RememberInput): PlannedOutcome {
    const { content, key, replaces, sessionId, source } = input;
    const statement = { content, at: fromIso(input.at) ?? this.#now, sessionId, source };
    const found = this.find(input);
    const { id, version } = found?.stored ?? {};
    if (replaces && (id !== replaces.id || version !== replaces.version)) throw changedMeanwhile(found);
    if (!found) {
      const target = {
        stored: undefined,
        current: statement,
        title: "",
        key: null,
        expiresAt: null,
        passed: [],
      };
      return this.#set({ target, outcome: "created" }, input);
    }

    const before = found.current;
    if (repeatsText(before.content, content, key !== undefined && found.key !== null))
      return this.#set({ target: found, outcome: "unchanged" }, input);
    if (replaces === null && found.stored) throw changedMeanwhile(found);
    if (input.at !== undefined && statement.at < before.at) {
      found.passed.push(statement);
      return { target: found, outcome: "outdated" };
    }
    if (before.content !== found.stored?.text) found.passed.push(before);
    this.#byText.get(foldText(before.content))?.delete(found);
    found.current = statement;
    return this.#set({ target: found, outcome: "superseded", superseded: before.content }, input);
  }

  /** New text keeps the pin and the category, but not the title or the expiry, which were of the old fact. */
  #set(effect: PlannedOutcome, input: RememberInput): PlannedOutcome {
    const { target } = effect;
    const isNewText = effect.outcome !== "unchanged";
    if (isNewText || input.expiresAt !== undefined || isExpired(target, this.#now))
      target.expiresAt = fromIso(input.expiresAt);
    target.title = input.title ?? (isNewText ? titleFromContent(input.content) : target.title);
    target.key ??= input.key ?? null;
    target.category = input.category ?? target.category;
    target.pinned = input.pinned ?? target.pinned;
    target.tags = input.tags ?? target.tags;
    if (input.metadata) target.metadata = { ...target.metadata, ...input.metadata };
    this.#file(target);
    return effect;
  }

  #file(target: PlannedMemory): void {
    if (target.key !== null) this.#byKey.set(foldKey(target.key), target);
    const folded = foldText(target.current.content);
    this.#byText.set(folded, (this.#byText.get(folded) ?? new Set()).add(target));
  }
}

/** The fields of `row` as remembering `input` would leave them. */
export function rememberedFields(
  row: MemoryRow,
  input: RememberInput,
  now: number,
): Partial<Fields> & Pick<MemoryRow, "key"> {
  const replaces = { id: row.id, version: row.version };
  const { target } = new RememberPlan([{ row, at: row.updatedAt }], now).add({ ...input, replaces });
  const changed = Object.entries(storedFields(row, toFieldPatch(target))).filter(
    ([, value]) => value !== undefined,
  );
  return { ...Object.fromEntries(changed), key: target.key };
}

export function toFieldPatch({
  title,
  category,
  pinned,
  tags,
  metadata,
  expiresAt,
}: PlannedMemory): FieldPatch {
  return { title, category, pinned, tags, metadata, expiresAt: toIso(expiresAt) };
}
