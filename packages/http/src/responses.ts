import { AgentDocsError, type ErrorCode } from "@agent-docs/core";
import type { Failure, Success } from "./envelope.ts";

/** One URL gives each user different data, so nothing may keep a response. */
export const privateHeaders = { "cache-control": "private, no-store", "x-content-type-options": "nosniff" };

const statuses: Record<ErrorCode | "forbidden", number> = {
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

function statusOf({ code, details }: AgentDocsError): number {
  return code === "limit_exceeded" && String(details.limit).endsWith("Bytes") ? 413 : statuses[code];
}

export function failure(error: AgentDocsError, status: number = statusOf(error)): Response {
  const { code, message, details } = error;
  return json({ code: status, message, error: { code, details } }, status);
}

/** Whether the caller is at fault, and may hear why. Any other error can name hosts, files or SQL. */
export function isCallersFault(error: unknown): error is AgentDocsError {
  return error instanceof AgentDocsError && error.code !== "storage_failed";
}

export function serverFailure(): Response {
  return failure(
    new AgentDocsError("storage_failed", "The server could not complete the call. Try again later."),
  );
}
