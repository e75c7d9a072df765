// The Worker that workers.test.ts runs in workerd.
import { env } from "cloudflare:workers";
import { createAgentDocs } from "@agent-docs/core";
import { type D1Binding, d1Storage } from "@agent-docs/storage-sqlite/d1";
import { type DurableObjectSql, durableObjectStorage } from "@agent-docs/storage-sqlite/durable-object";
import { type JobName, type Open, runJob } from "./jobs.ts";

async function answer(open: Open, request: Request): Promise<Response> {
  const [job, input] = (await request.json()) as [JobName, unknown];
  return new Response(await runJob(open, job, input));
}

export class Workspaces {
  readonly #storage: DurableObjectSql;

  constructor({ storage }: { storage: DurableObjectSql }) {
    this.#storage = storage;
  }

  fetch(request: Request): Promise<Response> {
    return answer(() => durableObjectStorage(this.#storage), request);
  }
}

/** Answers a job on D1, and says in a header how many batches it sent. */
async function onD1(request: Request): Promise<Response> {
  let batches = 0;
  const counted: D1Binding = {
    prepare: (sql) => env.DB.prepare(sql),
    batch(statements) {
      batches++;
      return env.DB.batch(statements);
    },
  };
  const response = await answer(() => d1Storage(counted), request);
  response.headers.set("batches", String(batches));
  return response;
}

const sleep = (milliseconds: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));

/** As slow as over a network, so that a call is still in flight when its request ends. */
const slowD1: D1Binding = {
  prepare: (sql) => env.DB.prepare(sql),
  batch: (statements) => sleep(10).then(() => env.DB.batch(statements)),
};

/** One instance for every request, as an app would keep it. */
const app = createAgentDocs({ storage: d1Storage(slowD1) });

async function onSharedInstance(request: Request): Promise<Response> {
  const { documents, search, subscribe } = app.workspace("shared");
  const [action, title] = (await request.json()) as [string, string];
  if (action === "abandon") {
    documents.create({ title }).then(() => search(title));
    search(title);
    subscribe(() => {});
    await sleep(Number(title.split(" ")[1]));
    return Response.json(null);
  }
  if (action === "listen") {
    const { readable, writable } = new TransformStream<Uint8Array>();
    const writer = writable.getWriter();
    const listener = ({ type }: { type: string }): void => {
      unsubscribe();
      writer.write(new TextEncoder().encode(JSON.stringify(type))).then(() => writer.close());
    };
    let unsubscribe = (): void => {};
    await new Promise((onReady) => {
      unsubscribe = subscribe(listener, { onReady });
    });
    writer.write(new TextEncoder().encode(" "));
    return new Response(readable, { headers: { "content-type": "text/event-stream" } });
  }
  const { id } = await documents.create({ title });
  return Response.json((await search(title)).some((hit) => hit.documentId === id));
}

export default {
  fetch(request: Request): Promise<Response> {
    const { pathname } = new URL(request.url);
    if (pathname === "/object") return env.OBJECTS.getByName("only").fetch(request);
    return (pathname === "/d1" ? onD1 : onSharedInstance)(request);
  },
};
