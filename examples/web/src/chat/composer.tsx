import { ArrowUp, Square } from "lucide-react";
import { type ReactElement, useState } from "react";
import { IconButton } from "../ui/icon-button.tsx";

interface Props {
  busy: boolean;
  onSend(text: string): void;
  onStop(): void;
}

export function Composer({ busy, onSend, onStop }: Props): ReactElement {
  const [text, setText] = useState("");
  const ready = !busy && text.trim() !== "";

  function send(): void {
    if (!ready) return;
    onSend(text.trim());
    setText("");
  }

  return (
    <div className="composer">
      <textarea
        aria-label="Message"
        placeholder="Message the agent"
        rows={1}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          // During IME composition, Enter picks a candidate.
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          send();
        }}
      />
      {busy ? (
        <IconButton className="icon primary" icon={Square} label="Stop" onClick={onStop} />
      ) : (
        <IconButton className="icon primary" icon={ArrowUp} label="Send" disabled={!ready} onClick={send} />
      )}
    </div>
  );
}
