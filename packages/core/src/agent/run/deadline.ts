/** The longest delay that a timer takes. */
const longestTimer = 2 ** 31 - 1;

/**
 * Runs `work` until it settles, the time is up or `signal` aborts; in those two cases it resolves to undefined.
 * The signal that `work` gets aborts then, too.
 */
export async function until<Result>(
  work: (signal: AbortSignal) => Result | Promise<Result>,
  signal: AbortSignal | undefined,
  timeoutMs?: number,
): Promise<Result | undefined> {
  if (signal?.aborted) return undefined;
  const controller = new AbortController();
  let giveUp = (): void => {};
  const gaveUp = new Promise<undefined>((resolve) => {
    giveUp = () => {
      resolve(undefined);
      controller.abort(signal?.reason);
    };
  });
  const timer = timeoutMs === undefined ? undefined : setTimeout(giveUp, Math.min(timeoutMs, longestTimer));
  signal?.addEventListener("abort", giveUp);
  try {
    return await Promise.race([gaveUp, work(controller.signal)]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", giveUp);
  }
}
