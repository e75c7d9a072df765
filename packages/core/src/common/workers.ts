/**
 * On Cloudflare Workers, a request's timers and pending calls end with it, and no other request may wait for its
 * promises or use its streams.
 */
export const isOnWorkers: boolean = globalThis.navigator?.userAgent === "Cloudflare-Workers";
