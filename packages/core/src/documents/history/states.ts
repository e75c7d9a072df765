import { AgentDocsError } from "../../api/errors.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { pickFields } from "../fields.ts";
import { type InfoRow, readDocument } from "../rows.ts";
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

/** An old version, from the nearest later checkpoint or from the document as it stands. */
export async function stateAt(
  snapshot: Snapshot,
  row: InfoRow,
  version: number,
): Promise<{ state: State; entry: VersionRow }> {
  const { id } = row;
  const [checkpoint] = await snapshot.rows({ table: "checkpoints", prefix: [id], from: version, limit: 1 });
  const to = checkpoint?.version ?? row.version;
  const [entry, ...later] = await snapshot.rows({
    table: "versions",
    prefix: [id],
    from: version,
    to: Math.max(to, version),
  });
  if (!entry) {
    throw new AgentDocsError(
      "not_found",
      `There is no version ${version}. Choose one from 1 to ${row.version}.`,
      { id },
    );
  }
  const start = checkpoint
    ? (JSON.parse(checkpoint.state) as State)
    : ({ ...pickFields(row), content: (await readDocument(snapshot, id)).content } as State);
  return {
    entry,
    state: undoAll(
      start,
      later.reverse().map(({ undo }) => JSON.parse(undo) as Undo),
    ),
  };
}
