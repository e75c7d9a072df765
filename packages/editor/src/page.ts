import type { DraftStorage } from "./sync/drafts.ts";

export interface PageListeners {
  /** The page is hidden or is ending, and may never run again. */
  onHide(): void;
  onOnline(): void;
  /** Whether the browser should ask before it leaves the page. */
  hasUnsavedText(): boolean;
}

/** Returns the function that stops listening. */
export function watchPage(page: Document, { onHide, onOnline, hasUnsavedText }: PageListeners): () => void {
  const onUnload = (event: Event): void => {
    if (!hasUnsavedText()) return;
    onHide();
    event.preventDefault();
  };
  const listeners: [EventTarget | null, string, (event: Event) => void][] = [
    [page, "visibilitychange", onHide],
    [page.defaultView, "pagehide", onHide],
    [page.defaultView, "beforeunload", onUnload],
    [page.defaultView, "online", onOnline],
  ];
  for (const [target, type, listener] of listeners) target?.addEventListener(type, listener);
  return () => {
    for (const [target, type, listener] of listeners) target?.removeEventListener(type, listener);
  };
}

/** A browser that blocks storage throws when asked for it. */
export function findLocalStorage(page: Document): DraftStorage | undefined {
  try {
    return page.defaultView?.localStorage;
  } catch {
    return undefined;
  }
}
