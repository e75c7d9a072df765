import { AgentDocsError } from "../api/errors.ts";

/** Asks for a page of `size`, or of the host's limit if that is lower. A remote handle tells its limit only so. */
export async function withinPageSize<Result>(
  size: number,
  ask: (size: number) => Promise<Result>,
): Promise<Result> {
  try {
    return await ask(size);
  } catch (error) {
    const { limit, allowed }: Record<string, unknown> = error instanceof AgentDocsError ? error.details : {};
    if (limit !== "pageSize" || typeof allowed !== "number") throw error;
    return ask(allowed);
  }
}
