import * as z from "zod/v4";
import { type RememberInput, rememberInput } from "../../api/memory.ts";
import type { proposalRequests } from "../../api/proposals.ts";
import { identifier, text } from "../../api/values.ts";
import { byteLength } from "../../common/byte-length.ts";
import { titleFromContent } from "../../documents/excerpt.ts";
import { checkBodySize } from "../../documents/fields.ts";
import { repeatsText } from "../../documents/memory-digests.ts";
import type { InfoRow } from "../../documents/rows.ts";
import { writeScope } from "../../kernel/access.ts";
import { randomId } from "../../kernel/ids.ts";
import { dropErasedQuotes, findRewritten, rememberedFields, rememberIn } from "../../memory/index.ts";
import { firstChangeId, type Kind, overtaken, showField } from "./kind.ts";
import { showValue } from "./new-version.ts";

const schema = z.object({
  type: z.literal("remember"),
  input: rememberInput,
  /** The text of the memory that it rewrites. A pending proposal of format 1 does not say. */
  before: text.optional(),
  /** What that memory has in the fields that change. */
  was: z.record(identifier, text).optional(),
});

type Existing = NonNullable<Awaited<ReturnType<typeof findRewritten>>>;

const toReplaced = (existing: Existing | undefined): RememberInput["replaces"] =>
  existing ? { id: existing.id, version: existing.version } : null;

const isReplaced = (existing: Existing | undefined, { replaces }: RememberInput): boolean =>
  existing?.id === replaces?.id && existing?.version === replaces?.version;

/** A repeat in another letter case or spacing leaves the stored text, unless it corrects that under its key. */
function chooseContent({ text, key }: Existing, input: RememberInput): string {
  return text !== null && repeatsText(text, input.content, key !== null && input.key !== undefined)
    ? text
    : input.content;
}

const blank: Record<string, string> = { tags: "[]", metadata: "{}", pinned: "false" };

/** The old values of the fields that change, be it only by lapsing with the old text. */
function listOldValues(existing: Existing, input: RememberInput, now: number): Record<string, string> {
  const hasOwnTitle = existing.title !== titleFromContent(existing.text ?? "");
  const changed = Object.entries(rememberedFields(existing, input, now)).flatMap(([field, value]) => {
    const old = existing[field as keyof InfoRow];
    return old === undefined || old === value || (field === "title" && !hasOwnTitle)
      ? []
      : [[field, showValue(field, old)]];
  });
  return Object.fromEntries(changed);
}

/** A new memory, or new text for the one that held the key when it was proposed. */
export const rememberKind: Kind<
  z.output<typeof proposalRequests.remember>,
  z.output<typeof schema>,
  RememberInput
> = {
  schema,
  whole: true,

  async compile({ handle, snapshot }, _id, { remember: given }, { sessionId }) {
    checkBodySize(handle.limits, "memory", byteLength(given.content));
    const [existing, [remember = given]] = await Promise.all([
      findRewritten(handle, snapshot, given),
      dropErasedQuotes(snapshot, writeScope(handle), [given], sessionId),
    ]);
    if (remember.replaces !== undefined && !isReplaced(existing, remember))
      overtaken("The memory has changed since it was read. Read it again.");
    const input = { ...remember, replaces: toReplaced(existing) };
    if (!existing) {
      const subject = { type: "memory", scope: writeScope(handle), version: 1 };
      return { documentId: randomId(), subject, action: { type: "remember", input, before: "" } };
    }
    input.content = chooseContent(existing, input);
    const was = listOldValues(existing, input, snapshot.now);
    return {
      documentId: existing.id,
      subject: existing,
      action: { type: "remember", input, before: existing.text ?? "", was },
    };
  },

  places: () => [],

  async lookUp({ handle, snapshot }, { action }) {
    const existing = action.before === undefined && (await findRewritten(handle, snapshot, action.input));
    return existing ? [existing] : [];
  },

  present({ action: { input, before, was = {} } }, [existing]) {
    const { content, replaces: _replaces, sessionId: _sessionId, ...given } = input;
    const values: Record<string, unknown> = given;
    const fields = [...new Set([...Object.keys(values), ...Object.keys(was)])].flatMap((field) => {
      const value = values[field] ?? "";
      const after = typeof value === "string" ? value : JSON.stringify(value);
      const old = was[field] === blank[field] ? "" : (was[field] ?? "");
      return old || after ? [{ field, old, after }] : [];
    });
    return [
      // A diff would leave out a text that stays, and so not say which memory the fields are of.
      showField(
        0,
        "document",
        before === content ? "" : (before ?? existing?.excerpt ?? ""),
        content,
        "filled",
      ),
      ...fields.map(({ field, old, after }, index) => showField(index + 1, field, old, after)),
    ];
  },

  async check({ handle, snapshot }, { action }, choice, { createdAt }) {
    const input = { ...action.input, content: choice.get(firstChangeId) ?? action.input.content };
    const existing = await findRewritten(handle, snapshot, input);
    const isAsShown =
      input.replaces === undefined
        ? !existing || existing.updatedAt <= createdAt
        : isReplaced(existing, input);
    // A memory that has changed is left alone, so it must have the fields too.
    const hasBecomeSo =
      existing?.text === input.content &&
      action.before !== input.content &&
      Object.keys(listOldValues(existing, input, snapshot.now)).length === 0;
    if (!isAsShown && !hasBecomeSo) overtaken("The memory has changed since this was proposed.");
    return { ground: { ...input, replaces: toReplaced(existing) } };
  },

  async apply(handle, transaction, input, author) {
    const { id, version, outcome } = await rememberIn(handle, transaction, input, author);
    if (outcome === "outdated") overtaken("The memory holds a text that was learned later.");
    return { documentId: id, version };
  },
};
