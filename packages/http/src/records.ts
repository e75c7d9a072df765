// The client's side of `exportRecords` and `importRecords`, which travel as one JSON value on each line.
import { AgentDocsError, type ExportRecord, type Workspace } from "@agent-docs/core";
import type { Failure } from "./envelope.ts";
import { jsonLinesType, readLines, writeLines } from "./json.ts";
import { recordsPath } from "./routes.ts";
import { readData, type Send, toError } from "./transport.ts";

export async function* downloadRecords(send: Send): AsyncGenerator<ExportRecord> {
  const { body } = await send(recordsPath, { headers: { accept: jsonLinesType } });
  let last: ExportRecord | Failure | undefined;
  let cause: unknown;
  try {
    for await (const line of readLines(body)) {
      last = JSON.parse(line) as ExportRecord | Failure;
      if ("error" in last) break;
      yield last;
      if (last.type === "end") return;
    }
  } catch (error) {
    cause = error;
  }
  if (last && "error" in last) throw toError(last);
  const message = "The export broke off before its end. Start it again.";
  throw new AgentDocsError("storage_failed", message, {}, { cause });
}

export async function uploadRecords(
  send: Send,
  records: Parameters<Workspace["importRecords"]>[0],
): Promise<{ documents: number }> {
  let failure: { error: unknown } | undefined;
  // If the source fails, the body just ends. With no `end` record, the server imports nothing.
  async function* untilFailure(): AsyncGenerator<unknown> {
    try {
      yield* records;
    } catch (error) {
      failure = { error };
    }
  }
  const stream = writeLines(untilFailure());
  // Most browsers cannot send a stream. They can keep a large Blob on disk.
  const body = globalThis.location ? await new Response(stream).blob() : stream;
  const init = { method: "POST", headers: { "content-type": jsonLinesType }, body, duplex: "half" };
  try {
    return (await readData(await send(recordsPath, init))) as { documents: number };
  } catch (error) {
    throw failure ? failure.error : error;
  }
}
