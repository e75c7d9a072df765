export const defaultBusyTimeout = 30_000;

/** Whether another connection holds a lock that the call needed. node:sqlite numbers its errors; the others name them. */
export function isBusy(error: unknown): boolean {
  const { errcode = 0, code } = (error ?? {}) as { errcode?: number; code?: unknown };
  const sqliteBusy = 5;
  return (errcode & 0xff) === sqliteBusy || String(code).startsWith("SQLITE_BUSY");
}

/** Runs `work` again until no lock is in its way. The pauses are random, so that the processes that wait take turns. */
export async function retryWhileBusy<Result>(
  timeoutMs: number,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  for (const deadline = performance.now() + timeoutMs; ; ) {
    try {
      return await work();
    } catch (error) {
      if (!isBusy(error) || performance.now() >= deadline) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, 1 + Math.random() * 10));
  }
}
