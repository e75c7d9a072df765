import { X } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useRef } from "react";
import { IconButton } from "./icon-button.tsx";

interface Props {
  title: string;
  shape?: "small" | "wide" | "drawer";
  onClose(): void;
  children: ReactNode;
}

/** The browser's own modal dialog, which holds the focus, gives it back, and closes on Escape. */
export function Dialog({ title, shape = "small", onClose, children }: Props): ReactElement {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      className={shape}
      aria-label={title}
      closedby="any"
      onClose={(event) => event.target === dialog.current && onClose()}
    >
      <header className="bar">
        <h2 className="grow clip">{title}</h2>
        <IconButton icon={X} label="Close" onClick={() => dialog.current?.close()} />
      </header>
      {children}
    </dialog>
  );
}
