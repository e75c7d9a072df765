import type { EditorSession } from "@agent-docs/editor";
import { SlidersHorizontal, SquarePen } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { ChatRequest } from "../../agent/run.ts";
import type { Backend } from "../backend/backend.ts";
import { Empty } from "../ui/empty.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Composer } from "./composer.tsx";
import { Message } from "./message.tsx";
import { PendingProposals } from "./pending-proposals.tsx";
import { ToolsDialog } from "./tools-dialog.tsx";
import { useLastingChat } from "./use-lasting-chat.ts";
import { useToolSwitches } from "./use-tool-switches.ts";

interface Props {
  backend: Backend;
  session: EditorSession | undefined;
  onOpen(id: string): void;
}

const starters = [
  'Replace "Monday" with "Thursday"',
  "Remember that I write in British English",
  "What do you know about me?",
];

/** The status bar reports a failed save. */
async function save(session: EditorSession | undefined): Promise<void> {
  await session?.flush().catch(() => {});
}

/** Saves first, so that the agent's refs match what the person sees. */
async function openDocument(session: EditorSession | undefined): Promise<ChatRequest["open"]> {
  await save(session);
  return (await session?.bridge.getDocument({ signal: AbortSignal.timeout(5000) })) ?? null;
}

export function Chat({ backend, session, onOpen }: Props): ReactElement {
  const chat = useLastingChat(backend);
  const tools = useToolSwitches();
  const [choosingTools, setChoosingTools] = useState(false);
  const busy = chat.status === "submitted" || chat.status === "streaming";

  async function describeTurn(): Promise<{ body: Omit<ChatRequest, "id" | "messages"> }> {
    const open = await openDocument(session).catch(() => null);
    const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
    return { body: { tools: tools.enabled, disabledEffects: tools.disabledEffects, open, timeZone } };
  }
  const send = async (text: string): Promise<void> => chat.sendMessage({ text }, await describeTurn());
  const retry = async (): Promise<void> => chat.regenerate(await describeTurn());

  return (
    <aside className="pane chat" aria-label="Chat">
      <header className="bar">
        <h2>Agent</h2>
        <span className="badge clip">{backend.model ?? "Scripted model"}</span>
        <span className="grow" />
        <IconButton icon={SlidersHorizontal} label="Tools" onClick={() => setChoosingTools(true)} />
        <IconButton icon={SquarePen} label="New chat" onClick={chat.restart} />
      </header>
      <div className="scroll transcript">
        <div className="padded stack" role="log" aria-busy={busy}>
          {chat.messages.length === 0 && (
            <Empty title="Ask for a change">
              The agent proposes, and you decide.
              {starters.map((text) => (
                <button key={text} type="button" className="starter" onClick={() => send(text)}>
                  {text}
                </button>
              ))}
            </Empty>
          )}
          {chat.messages.map((message) => (
            <Message key={message.id} message={message} />
          ))}
          {chat.status === "submitted" && <p className="muted">Thinking…</p>}
          {chat.error && (
            <div className="problem row" role="alert">
              <span className="grow">
                {navigator.onLine
                  ? "The agent could not answer."
                  : "You are offline, so the agent could not answer."}
              </span>
              <button type="button" onClick={retry}>
                Retry
              </button>
            </div>
          )}
        </div>
      </div>
      <PendingProposals onOpen={onOpen} save={() => save(session)} />
      <Composer busy={busy} onSend={send} onStop={chat.stop} />
      {choosingTools && <ToolsDialog switches={tools} onClose={() => setChoosingTools(false)} />}
    </aside>
  );
}
