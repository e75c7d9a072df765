import type { z } from "zod/v4";
import type { documentPatch, updateInput } from "../api/documents.ts";
import { AgentDocsError } from "../api/errors.ts";
import { type OpenDocument, toInfo } from "./rows.ts";

/**
 * What an update changes. A copy of the document, known by its `version`, repeats its summary and content. Writing
 * those would freeze the excerpt as the host's own summary, and keep a rename from the title node.
 */
export async function extractPatch(
  { row, body }: OpenDocument,
  input: z.output<typeof updateInput>,
): Promise<z.output<typeof documentPatch>> {
  const { id, type, parentId, key, scope, sessionId, version, createdAt, updatedAt, deletedAt, ...patch } =
    input;
  const given = Object.entries({ id, type, parentId, key, scope, sessionId }).filter(
    ([, value]) => value !== undefined,
  );
  if (given.length === 0 && version === undefined) return patch;

  const current: Record<string, unknown> = { ...toInfo(row) };
  for (const [name, value] of given) {
    if (value === current[name]) continue;
    const advice = name === "parentId" ? "Use documents.move." : "Leave it out.";
    throw new AgentDocsError("invalid_input", `An update cannot change ${name}. ${advice}`);
  }
  if (version === undefined) return patch;
  // A null that is stored comes back in the copy, and is no removal.
  const stored = current.metadata as Record<string, unknown>;
  patch.metadata &&= Object.fromEntries(
    Object.entries(patch.metadata).filter(([name, value]) => value !== null || stored[name] !== null),
  );
  if (patch.summary === current.summary || (row.summary === null && patch.summary === row.excerpt))
    patch.summary = undefined;
  if (patch.content !== undefined && patch.content === (await body.text())) patch.content = undefined;
  return patch;
}
