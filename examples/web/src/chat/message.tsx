import { useProposal } from "@agent-docs/react";
import { type DynamicToolUIPart, getToolName, isToolUIPart, type ToolUIPart, type UIMessage } from "ai";
import { Wrench } from "lucide-react";
import type { ReactElement } from "react";
import { Markdown } from "../ui/markdown.tsx";

const outcomes = {
  pending: { label: "Waiting for you", tone: "accent" },
  applied: { label: "Accepted", tone: "good" },
  partial: { label: "Accepted in part", tone: "good" },
  rejected: { label: "Rejected", tone: undefined },
  conflict: { label: "Out of date", tone: "bad" },
  revised: { label: "Revised", tone: undefined },
  withdrawn: { label: "Withdrawn", tone: undefined },
};

export function Message({ message }: { message: UIMessage }): ReactElement {
  const parts = message.parts.map((part, position) => ({ part, key: `${message.id}:${position}` }));
  return (
    <div className={`message stack ${message.role}`}>
      {parts.map(({ part, key }) => {
        if (isToolUIPart(part)) return <ToolCall key={key} part={part} />;
        if (part.type !== "text") return null;
        return message.role === "user" ? (
          <p key={key}>{part.text}</p>
        ) : (
          <Markdown key={key} text={part.text} />
        );
      })}
    </div>
  );
}

function ToolCall({ part }: { part: ToolUIPart | DynamicToolUIPart }): ReactElement {
  const result = part.output as { success: boolean; proposalId?: string; message?: string } | undefined;
  // The stored proposal has the outcome, whenever and wherever it was decided.
  const proposal = useProposal(result?.proposalId).data;
  const status = proposal?.replacedBy ? "revised" : proposal?.status;
  const failed = part.state === "output-error" || (result?.success === false && !result.proposalId);
  const outcome = failed ? { label: "Refused", tone: "bad" } : status && outcomes[status];
  return (
    <div className="row tool-call" title={part.errorText ?? result?.message}>
      <Wrench />
      <code className="clip">{getToolName(part)}</code>
      {outcome && (
        <span className="badge" data-tone={outcome.tone}>
          {outcome.label}
        </span>
      )}
    </div>
  );
}
