import { X } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useRef, useState } from "react";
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
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    return () => {
      // The browser gives the focus back only if the dialog closes before it is removed, and its opener is still there.
      if (element?.isConnected || document.activeElement !== document.body) return;
      (opener?.isConnected && opener !== document.body ? opener : document.querySelector("main"))?.focus();
    };
  }, [opener]);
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
