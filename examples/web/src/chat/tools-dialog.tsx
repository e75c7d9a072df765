import type { ReactElement } from "react";
import { Dialog } from "../ui/dialog.tsx";
import { agentTools, effects, type ToolSwitches, toEffectSwitch } from "./use-tool-switches.ts";

const groupLabels: Record<string, string> = {
  undo: "History",
  store: "Memory and search",
  tree: "Organising documents",
  nodes: "Reading and editing",
  editor: "The open document",
};

export function ToolsDialog({
  switches,
  onClose,
}: {
  switches: ToolSwitches;
  onClose(): void;
}): ReactElement {
  return (
    <Dialog title="The agent's tools" onClose={onClose}>
      <div className="scroll padded stack">
        <section className="card tools">
          <Switch label="Changes of any kind" names={effects.map(toEffectSwitch)} switches={switches} />
          {effects.map((effect) => (
            <Switch
              key={effect}
              label={`May ${effect}`}
              names={[toEffectSwitch(effect)]}
              switches={switches}
            />
          ))}
        </section>
        {[...Map.groupBy(agentTools, ({ group }) => group)].map(([group, tools]) => (
          <section key={group} className="card tools">
            <Switch
              label={groupLabels[group] ?? group}
              names={tools.map(({ name }) => name)}
              switches={switches}
            />
            {tools.map(({ name, description }) => (
              <Switch key={name} label={name} hint={description} names={[name]} switches={switches} />
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}

interface SwitchProps {
  label: string;
  hint?: string;
  names: string[];
  switches: ToolSwitches;
}

function Switch({ label, hint, names, switches }: SwitchProps): ReactElement {
  const on = names.some((name) => switches.isOn(name));
  return (
    <label className="row" title={hint}>
      <span className="grow entry">
        {label}
        {hint && <small className="muted clip">{hint}</small>}
      </span>
      <input
        type="checkbox"
        role="switch"
        aria-label={label}
        aria-checked={on}
        checked={on}
        onChange={() => switches.set(names, !on)}
      />
    </label>
  );
}
