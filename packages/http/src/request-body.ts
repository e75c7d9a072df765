import { AgentDocsError } from "@agent-docs/core";
import { createDecoder, parseJson, readLines } from "./json.ts";

/** Far more than any call takes, but for an import, whose size the host chooses. */
const maxValues = 2_000_000;

function checkSize(bytes: number, allowed: number, what: string): void {
  if (bytes <= allowed) return;
  const message = `${what} is over ${allowed} bytes. Send less, or raise the handler's maxBodyBytes.`;
  throw new AgentDocsError("limit_exceeded", message, { limit: "maxBodyBytes", allowed });
}

/** A page on another site can POST without a preflight, but never with the types that we take. */
export function hasType(request: Request, type: string): boolean {
  return request.headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() === type;
}

/** Counts the bytes as they come, since a compressed body, or a runtime, need not keep to `Content-Length`. */
export async function readJsonBody(request: Request, maxBytes: number, isImport: boolean): Promise<unknown> {
  checkSize(Number(request.headers.get("content-length")), maxBytes, "The request");
  const reader = request.body?.getReader();
  const decode = createDecoder();
  let text = "";
  let bytes = 0;
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    bytes += chunk.value.length;
    checkSize(bytes, maxBytes, "The request");
    text += decode(chunk.value);
  }
  return parseJson(text + decode(), "The request's body", isImport ? importValues(maxBytes) : maxValues);
}

/** The limit holds for each line, and not for the whole. */
export async function* readJsonLines(request: Request, maxBytes: number): AsyncGenerator<unknown> {
  let number = 0;
  for await (const line of readLines(request.body, (length) => checkSize(length, maxBytes, "A line")))
    yield parseJson(line, `Record ${++number}`, importValues(maxBytes));
}

function importValues(maxBytes: number): number {
  return Math.max(maxValues, Math.ceil(maxBytes / 3));
}
