import { AgentDocsError } from "../../api/errors.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { pickFields } from "../fields.ts";
import { type InfoRow, liveDocument, readDocument } from "../rows.ts";
import { applyDeltas } from "./delta.ts";
import type { State, Undo, VersionRow } from "./log.ts";

/** Takes `state` back through the undos, newest first. */
export function undoAll(state: State, undos: readonly Undo[]): State {
  const content = applyDeltas(
    state.content,
    undos.map((undo) => undo.content ?? []),
  );
  const earlier = { ...state };
  for (const undo of undos) Object.assign(earlier, undo);
  return { ...earlier, content };
}

/** An old version of a live document, from the nearest later checkpoint or from the document as it stands. */
export async function stateAt(
  snapshot: Snapshot,
  id: string,
  version: number,
): Promise<{ row: InfoRow; state: State; entry: VersionRow }> {
  const [row, [[checkpoint]]] = await Promise.all([
    liveDocument(snapshot, id),
    snapshot.read([{ table: "checkpoints", prefix: [id], from: version, limit: 1 }]),
  ]);
  // These share one read, so the undos end at the text that comes with them.
  const [current, [[oldest], [entry, ...later]]] = await Promise.all([
    checkpoint ? undefined : readDocument(snapshot, id),
    snapshot.read([
      { table: "versions", prefix: [id], limit: 1, columns: ["version"] },
      { table: "versions", prefix: [id], from: version, to: checkpoint?.version },
    ]),
  ]);
  if (entry?.version !== version) {
    const message = `There is no version ${version}. Choose one from ${oldest?.version ?? 1} to ${row.version}.`;
    throw new AgentDocsError("not_found", message, { id });
  }
  const start = (
    current ? { ...pickFields(current.row), content: current.content } : JSON.parse(checkpoint?.state ?? "")
  ) as State;
  const undos = later.reverse().map(({ undo }) => JSON.parse(undo) as Undo);
  return { row, entry, state: undoAll(start, undos) };
}
