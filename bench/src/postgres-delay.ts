import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Scratch } from "../../test/support/databases.ts";

/** Timers of one length fire in the order in which they were set, so the bytes keep theirs. */
function forward(from: Socket, to: Socket, milliseconds: number): void {
  from.setNoDelay(true);
  from.on("data", (bytes) => setTimeout(() => to.write(bytes), milliseconds));
  from.on("close", () => setTimeout(() => to.destroy(), milliseconds));
  from.on("error", () => {});
}

/** A URL for the database at `url` through a loopback proxy, which adds `milliseconds` to each round trip. */
export async function delayedPostgres(scratch: Scratch, url: string, milliseconds = 20): Promise<string> {
  const { hostname, port } = new URL(url);
  const proxy = createServer((client) => {
    const server = connect(Number(port || 5432), hostname);
    forward(client, server, milliseconds / 2);
    forward(server, client, milliseconds / 2);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  scratch.defer(() => void proxy.close());
  return Object.assign(new URL(url), { host: `127.0.0.1:${(proxy.address() as AddressInfo).port}` }).href;
}
