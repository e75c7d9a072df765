import { AgentDocsError, type ErrorCode } from "@agent-docs/core";
import type { Failure, Success } from "./envelope.ts";

/** Sends a request to a path under the base URL. Resolves only to a 2xx, and throws only `AgentDocsError`. */
export type Send = (target: string, init: RequestInit) => Promise<Response>;

/** For answers from a proxy or from the host's own middleware, which carry no code. */
const codesByStatus: Record<number, ErrorCode> = {
  401: "unauthorized",
  403: "forbidden",
  413: "limit_exceeded",
  414: "invalid_input",
  431: "invalid_input",
};

function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The sentence in a host's own refusal: plain text, or JSON as the common frameworks write it. Never a page of HTML. */
function findMessage(body: unknown): string | undefined {
  const { message, error, detail, title, statusMessage } = Object(body);
  const found = [body, message, error?.message, detail, error, title, statusMessage].find(
    (each): each is string => typeof each === "string" && /^\s*[^\s<]/.test(each),
  );
  return found?.trim().slice(0, 1000);
}

/** The error for an answer that is not the handler's. */
export function foreignAnswer(status: number, body?: unknown): AgentDocsError {
  const message =
    status === 401 || status === 403
      ? (findMessage(body) ?? `The server refused the request with ${status}. Check who is signed in.`)
      : `The server answered ${status}, but not with an Agent Docs reply. Check baseUrl and any proxy.`;
  return new AgentDocsError(codesByStatus[status] ?? "storage_failed", message, { status });
}

export function toError({ error, message }: Failure): AgentDocsError {
  return new AgentDocsError(error.code, message, error.details);
}

export function createSend(
  baseUrl: string,
  fetcher: (url: string, init: RequestInit) => Promise<Response>,
): Send {
  const base = baseUrl.replace(/\/$/, "");
  return async (target, init) => {
    let response: Response;
    try {
      response = await fetcher(base + target || "/", init);
    } catch (cause) {
      const message = `Could not reach ${baseUrl}. Check the connection; a write may still have been made.`;
      throw new AgentDocsError("storage_failed", message, {}, { cause });
    }
    if (response.ok) return response;
    const body = parseOrKeep(await response.text().catch(() => "")) as Partial<Failure> | null;
    const isOurs = typeof body?.code === "number" && body.error?.details;
    throw isOurs ? toError(body as Failure) : foreignAnswer(response.status, body);
  };
}

export async function readData(response: Response): Promise<unknown> {
  const envelope: Partial<Success> | null = await response.json().catch(() => null);
  if (envelope?.code !== 0 || !("data" in envelope)) throw foreignAnswer(response.status);
  return envelope.data ?? undefined;
}
