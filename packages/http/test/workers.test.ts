import { join } from "node:path";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { clientOf } from "./server.ts";

let workerd: Miniflare;
let origin: string;

beforeAll(async () => {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, "worker.ts")],
    conditions: ["@agent-docs/source", "workerd", "worker", "browser"],
    external: ["cloudflare:workers"],
    bundle: true,
    format: "esm",
    write: false,
  });
  const script = outputFiles[0].text;
  const options = { modules: true, script, compatibilityDate: "2026-01-01", cf: false, d1Databases: ["DB"] };
  workerd = new Miniflare(convertV4MiniflareOptions(options));
  origin = (await workerd.ready).origin;
});
afterAll(() => workerd?.dispose());

it.each(["stream", "poll"] as const)(
  "serves calls, and events by %s, to clients that come and go",
  async (events) => {
    const errors: unknown[] = [];
    const listen = async () => {
      const heard: string[] = [];
      const client = clientOf(origin, events, { events, onStreamError: (error) => errors.push(error) });
      const { promise, resolve: onReady } = Promise.withResolvers();
      const stop = client.subscribe((event) => heard.push(event.type), { onReady });
      onTestFinished(stop);
      await promise;
      return { heard, stop };
    };
    const writer = clientOf(origin, events);
    await writer.documents.list();
    const [first, second] = [await listen(), await listen()];
    const { id } = await writer.documents.create({ title: "Plan", content: "Meet at 3\n" });
    await expect.poll(() => first.heard, { timeout: 10_000 }).toEqual(["document.created"]);
    first.stop();
    const proposal = await writer.proposals.create(id, [{ op: "replaceText", find: "3", content: "4" }]);
    await writer.proposals.accept(proposal.id);
    expect((await writer.documents.get(id)).content).toBe("Meet at 4\n");
    await expect
      .poll(() => second.heard.toSorted(), { timeout: 10_000 })
      .toEqual(["document.created", "document.updated", "proposal.created", "proposal.decided"]);
    expect(errors).toEqual([]);

    const copy = clientOf(origin, `${events} copy`);
    expect(await copy.importRecords(writer.exportRecords())).toEqual({ documents: 1 });
  },
);
