import type { ErrorCode } from "@agent-docs/core";

export interface Success {
  code: 0;
  message: "success";
  data: unknown;
}

export interface Failure {
  /** The HTTP status. */
  code: number;
  message: string;
  error: { code: ErrorCode; details: Record<string, unknown> };
}

/** How often an idle event stream shows that it is alive. */
export const heartbeatMs = 15_000;
