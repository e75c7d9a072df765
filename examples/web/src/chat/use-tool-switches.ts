import { defaultTools, type ToolName, toolCatalog, type WriteAction } from "@agent-docs/core";
import { useEffect, useState } from "react";

export interface ToolSwitches {
  enabled: ToolName[];
  disabledEffects: WriteAction[];
  /** A switch's name is a tool's, or one from `toEffectSwitch`. */
  isOn(name: string): boolean;
  set(names: string[], on: boolean): void;
}

export const agentTools = toolCatalog.filter(
  ({ name, group }) => group === "editor" || defaultTools.some((own) => own === name),
);
export const effects = [...new Set(agentTools.flatMap((tool) => tool.effects))];

/** An effect and a tool may have one name. */
export const toEffectSwitch = (effect: WriteAction): string => `effect:${effect}`;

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
    disabledEffects: effects.filter((effect) => off.includes(toEffectSwitch(effect))),
    isOn: (name) => !off.includes(name),
    set(names, on) {
      const next = [...off.filter((name) => !names.includes(name)), ...(on ? [] : names)];
      localStorage.setItem(key, JSON.stringify(next));
      setOff(next);
    },
  };
}
