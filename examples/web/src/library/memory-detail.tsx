import type { StoredMemory } from "@agent-docs/core";
import { useConversation, usePermissions, useWorkspace } from "@agent-docs/react";
import { type ReactElement, useState } from "react";
import { Problem, useAction } from "../ui/action.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Time } from "../ui/time.tsx";

/** A memory's text, which a person can correct in place, and where it came from. */
export function MemoryDetail({ memory }: { memory: StoredMemory }): ReactElement {
  const { documents } = useWorkspace();
  const permissions = usePermissions().data;
  /** The version that the person began to correct. */
  const [baseVersion, setBaseVersion] = useState<number>();
  const { run, error } = useAction();

  async function save(form: HTMLFormElement): Promise<void> {
    const content = String(new FormData(form).get("content"));
    // After a conflict the newer text shows above the field, and saving again replaces it.
    await documents.update(memory.id, { content }, { baseVersion }).catch(async (failure) => {
      setBaseVersion((await documents.info(memory.id)).version);
      throw failure;
    });
    setBaseVersion(undefined);
  }

  return (
    <div className="scroll padded stack">
      <article>
        <Markdown text={memory.content} />
      </article>
      {baseVersion === undefined ? (
        <div className="row">
          {memory.expired && (
            <span className="badge" data-tone="bad">
              Expired
            </span>
          )}
          {memory.shared && <span className="badge">Shared</span>}
          {(memory.shared ? permissions?.write : permissions?.remember) && (
            <button type="button" onClick={() => setBaseVersion(memory.version)}>
              Correct
            </button>
          )}
        </div>
      ) : (
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            void run(() => save(event.target as HTMLFormElement));
          }}
        >
          <textarea ref={focus} name="content" aria-label="Memory" required defaultValue={memory.content} />
          <Problem error={error} />
          <div className="row end">
            <button type="button" onClick={() => setBaseVersion(undefined)}>
              Cancel
            </button>
            <button type="submit" className="primary">
              Save
            </button>
          </div>
        </form>
      )}
      <Source source={memory.source} />
    </div>
  );
}

const focus = (field: HTMLElement | null): void => field?.focus();

function Source({ source }: Pick<StoredMemory, "source">): ReactElement {
  const around = source?.messageId ?? undefined;
  const messages = useConversation(around && source?.sessionId, { around, limit: 3 }).data?.messages;
  const words = source?.quote
    ? `Learned from your words: “${source.quote}”`
    : source?.sessionId
      ? "Saved during a chat."
      : "Written outside any chat.";
  return (
    <section className="card stack source" aria-label="Source">
      <h3 className="caption">Where this came from</h3>
      <p>{words}</p>
      {messages?.map(({ id, role, text, at }) => (
        <div key={id} className="entry" aria-current={id === around}>
          <small className="muted">
            {role === "user" ? "You" : "Agent"} · <Time at={at} />
          </small>
          <span className="excerpt">{text}</span>
        </div>
      ))}
    </section>
  );
}
