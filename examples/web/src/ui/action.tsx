import { type ReactElement, useRef, useState } from "react";

interface Action {
  /** Does nothing while the last work is still under way. */
  run(work: () => Promise<unknown>): Promise<void>;
  busy: boolean;
  error: Error | undefined;
}

/** Runs what a button does, and keeps its failure for `Problem`. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false, error: undefined });
  const isRunning = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ busy: true, error: undefined });
    const error = await work().then(
      () => undefined,
      (failure: Error) => failure,
    );
    isRunning.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run };
}

/** The SDK's messages are written for developers and models. These are the ones that a person meets. */
const plainWords: Record<string, string> = {
  storage_failed: "Your documents cannot be reached just now. Try again in a moment.",
  unauthorized: "You are signed out. Reload the page.",
  forbidden: "You are not allowed to do that.",
  conflict: "Someone has changed this meanwhile, so nothing was done. Look again, and retry.",
  already_decided: "This has been decided or revised meanwhile.",
  not_found: "This is no longer here.",
};

export function Problem({
  error,
}: {
  error: (Error & { code?: string }) | null | undefined;
}): ReactElement | null {
  return error ? (
    <p className="problem" role="alert">
      {plainWords[error.code ?? ""] ?? error.message}
    </p>
  ) : null;
}
