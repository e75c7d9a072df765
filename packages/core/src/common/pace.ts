/** How long work may keep the event loop before it gives others a turn. */
const sliceMs = 25;

const { setImmediate } = globalThis as { setImmediate?: (callback: () => void) => void };

/** Resolves in a later turn of the event loop. A hidden tab throttles timers, but not messages. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    if (setImmediate) return setImmediate(resolve);
    if (typeof MessageChannel === "undefined") return void setTimeout(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** When `pace` was first called in this turn of the event loop. */
let sliceStart: number | undefined;

function endSlice(): void {
  sliceStart = undefined;
}

/**
 * Await it between the steps of a long job. It gives a promise only when the event loop has been kept for too long,
 * as it is by a storage that answers without waiting for anything.
 */
export function pace(): Promise<void> | undefined {
  const now = performance.now();
  if (sliceStart !== undefined) return now - sliceStart < sliceMs ? undefined : nextTurn().then(endSlice);
  sliceStart = now;
  void nextTurn().then(endSlice);
  return undefined;
}
