import { toolCatalog } from "@agent-docs/core";
import { useEffect, useState } from "react";

export interface ToolSwitches {
  /** The names of the tools that are on. */
  enabled: string[];
  set(names: string[], on: boolean): void;
}

/** `appendToDocument` is only another name for `appendContent`. */
export const agentTools = toolCatalog.filter(({ name }) => name !== "appendToDocument");

const key = "agent-docs:tools-off";
const storedOff = (): string[] => JSON.parse(localStorage.getItem(key) ?? "[]");

/** Which tools the agent may use. The browser remembers, and other tabs follow. */
export function useToolSwitches(): ToolSwitches {
  const [off, setOff] = useState(storedOff);
  useEffect(() => {
    const follow = (): void => setOff(storedOff());
    addEventListener("storage", follow);
    return () => removeEventListener("storage", follow);
  }, []);

  return {
    enabled: agentTools.map(({ name }) => name).filter((name) => !off.includes(name)),
    set(names, on) {
      const next = [...off.filter((name) => !names.includes(name)), ...(on ? [] : names)];
      localStorage.setItem(key, JSON.stringify(next));
      setOff(next);
    },
  };
}
