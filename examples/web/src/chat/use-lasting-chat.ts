import { type UseChatHelpers, useChat } from "@ai-sdk/react";
import { generateId, type UIMessage } from "ai";
import { useEffect, useState } from "react";
import type { Backend } from "../backend/backend.ts";

interface Conversation {
  id: string;
  messages: UIMessage[];
}

const fresh = (): Conversation => ({ id: generateId(), messages: [] });

/** `useChat`, with a conversation that outlives a reload of its tab. */
export function useLastingChat({
  mode,
  transport,
}: Backend): UseChatHelpers<UIMessage> & { restart(): void } {
  const key = `agent-docs:chat:${mode}`;
  const [start, setStart] = useState<Conversation>(
    () => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? fresh(),
  );
  const chat = useChat({ ...start, transport });

  const { id, messages } = chat;
  useEffect(() => {
    const save = (): void => sessionStorage.setItem(key, JSON.stringify({ id, messages }));
    addEventListener("pagehide", save);
    return () => removeEventListener("pagehide", save);
  }, [key, id, messages]);

  function restart(): void {
    void chat.stop();
    setStart(fresh());
  }
  return { ...chat, restart };
}
