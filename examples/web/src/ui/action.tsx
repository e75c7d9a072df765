import { type ReactElement, useState } from "react";

interface Action {
  run(work: () => Promise<unknown>): Promise<void>;
  busy: boolean;
  error: Error | undefined;
}

/** Runs what a button does, and keeps its failure for `Problem`. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false, error: undefined });
  async function run(work: () => Promise<unknown>): Promise<void> {
    setState({ busy: true, error: undefined });
    const error = await work().then(
      () => undefined,
      (failure: Error) => failure,
    );
    setState({ busy: false, error });
  }
  return { ...state, run };
}

export function Problem({ error }: { error: Error | null | undefined }): ReactElement | null {
  return error ? (
    <p className="problem" role="alert">
      {error.message}
    </p>
  ) : null;
}
