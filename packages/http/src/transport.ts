import { AgentDocsError, type ErrorCode } from "@agent-docs/core";
import type { Failure, Success } from "./envelope.ts";

/** Sends a request to a path under the base URL. Resolves only to a 2xx, and throws only `AgentDocsError`. */
export type Send = (target: string, init: RequestInit) => Promise<Response>;

/** For answers from a proxy or from the host's own middleware, which carry no code. */
const codesByStatus: Record<number, ErrorCode> = {
  401: "unauthorized",
  403: "unauthorized",
  413: "limit_exceeded",
  414: "invalid_input",
  431: "invalid_input",
};

async function envelopeOf(response: Response): Promise<Partial<Success> | Partial<Failure> | null> {
  return response.json().catch(() => null);
}

function foreignAnswer({ status }: Response): AgentDocsError {
  const message = `The server answered ${status}, but not with an Agent Docs reply. Check baseUrl and any proxy.`;
  return new AgentDocsError(codesByStatus[status] ?? "storage_failed", message, { status });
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
    const { error, message = "" } = ((await envelopeOf(response)) ?? {}) as Partial<Failure>;
    throw error?.details ? new AgentDocsError(error.code, message, error.details) : foreignAnswer(response);
  };
}

export async function dataOf(response: Response): Promise<unknown> {
  const envelope = await envelopeOf(response);
  if (envelope?.code !== 0 || !("data" in envelope)) throw foreignAnswer(response);
  return envelope.data ?? undefined;
}
