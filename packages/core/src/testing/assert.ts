import { sleep } from "../common/sleep.ts";

/** JSON with sorted keys, in which bytes of any class look alike. */
function canonical(value: unknown): string {
  const json = JSON.stringify(value, function (this: Record<string, unknown>, key, item: unknown) {
    const original = this[key];
    if (original instanceof Uint8Array) return `bytes ${original.join()}`;
    if (typeof item !== "object" || item === null || Array.isArray(item)) return item;
    return Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return json ?? "undefined";
}

export function same(actual: unknown, expected: unknown, what: string): void {
  const [found, wanted] = [canonical(actual), canonical(expected)];
  if (found === wanted) return;
  let at = 0;
  while (found[at] === wanted[at]) at++;
  const near = (text: string): string => text.slice(Math.max(0, at - 100), at + 200);
  throw new Error(`${what}\n  expected: ${near(wanted)}\n  received: ${near(found)}`);
}

export function sameInAnyOrder(actual: readonly unknown[], expected: readonly unknown[], what: string): void {
  same(actual.map(canonical).sort(), expected.map(canonical).sort(), what);
}

/** The code of the error that a call fails with, or "ok". */
export const settle = (call: Promise<unknown>): Promise<unknown> =>
  call.then(
    () => "ok",
    (error: { code?: string }) => error.code ?? String(error),
  );

export async function eventually(condition: () => boolean, what: string): Promise<void> {
  const deadline = Date.now() + 15_000;
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
    await sleep(5);
  }
}
