import { AgentDocsError, type ErrorCode } from "@agent-docs/core";
import type { Failure, Success } from "./envelope.ts";
import { jsonLinesType, writeLines } from "./json.ts";

/** One URL gives each user different data, so nothing may keep a response. */
export const privateHeaders = { "cache-control": "private, no-store", "x-content-type-options": "nosniff" };

const statuses: Record<ErrorCode, number> = {
  invalid_input: 400,
  limit_exceeded: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  already_decided: 409,
  no_match: 422,
  ambiguous_match: 422,
  storage_failed: 500,
};

function json(body: Success | Failure, status: number): Response {
  const headers = { "content-type": "application/json; charset=utf-8", ...privateHeaders };
  return new Response(JSON.stringify(body), { status, headers });
}

export function success(data: unknown): Response {
  return json({ code: 0, message: "success", data: data ?? null }, 200);
}

function describeFailure({ code, message, details }: AgentDocsError): Failure {
  const isTooLarge =
    code === "limit_exceeded" && "limit" in details && String(details.limit).endsWith("Bytes");
  return { code: isTooLarge ? 413 : statuses[code], message, error: { code, details } };
}

export function failure(error: AgentDocsError): Response {
  const body = describeFailure(error);
  return json(body, body.code);
}

export function wrongType(needed: string): Response {
  const error = new AgentDocsError("invalid_input", `This POST needs Content-Type: ${needed}.`);
  return json({ ...describeFailure(error), code: 415 }, 415);
}

/** A failure before the first record has its status. A later one is the last line, in place of the `end` record. */
export async function recordsResponse(
  records: AsyncIterable<unknown>,
  disclose: (error: unknown) => AgentDocsError,
): Promise<Response> {
  const iterator = records[Symbol.asyncIterator]();
  const first = await iterator.next();
  async function* lines(): AsyncGenerator<unknown> {
    try {
      for (let next = first; !next.done; next = await iterator.next()) yield next.value;
    } catch (error) {
      yield describeFailure(disclose(error));
    } finally {
      await iterator.return?.();
    }
  }
  return new Response(writeLines(lines()), { headers: { "content-type": jsonLinesType, ...privateHeaders } });
}

/** Whether the caller is at fault, and may hear why. Any other error can name hosts, files or SQL. */
export function isCallersFault(error: unknown): error is AgentDocsError {
  return error instanceof AgentDocsError && error.code !== "storage_failed";
}

export function serverError(): AgentDocsError {
  return new AgentDocsError("storage_failed", "The server could not complete the call. Try again later.");
}
