import { generateKeyBetween, generateNKeysBetween } from "fractional-indexing";
import type { MoveInput } from "../api/documents.ts";
import { AgentDocsError } from "../api/errors.ts";
import { checkLimit } from "../api/limits.ts";
import { splitIntoBatches } from "../common/batches.ts";
import { pace } from "../common/pace.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot, Transaction } from "../kernel/transaction.ts";
import type { Author } from "./history/log.ts";
import {
  emitDocumentEvent,
  findVisible,
  type InfoRow,
  infoColumns,
  liveDocument,
  requireLive,
} from "./rows.ts";

interface Sibling {
  id: string;
  position: string | null;
}

interface Children {
  table: "documents";
  index: "children";
  prefix: [string];
  columns: readonly ["id", "position"];
  reverse?: boolean;
  limit?: number;
}

/** Dropping into one gap again and again lengthens positions. Past this, the siblings are numbered afresh. */
const longestPosition = 100;

const parentsPerRead = 2000;

function queryChildren(parentId: string): Children {
  return { table: "documents", index: "children", prefix: [parentId], columns: ["id", "position"] };
}

export function lastChild(parentId: string): Children {
  return { ...queryChildren(parentId), reverse: true, limit: 1 };
}

export function positionAfter(sibling: Pick<Sibling, "position"> | undefined): string {
  return generateKeyBetween(sibling?.position, null);
}

/** The parent of a document that is given none: the top of the handle's subtree, or else the root. */
export function topOfTree({ access }: Pick<Handle, "access">): string {
  return access.under ?? "";
}

/** The top of a handle's subtree has its place outside, so the handle cannot take it from there. */
export function requireBelowRoot(snapshot: Snapshot, row: InfoRow, verb: string): void {
  if (row.id !== snapshot.access.under) return;
  throw new AgentDocsError(
    "forbidden",
    `This handle is limited to ${JSON.stringify(row.id)}, and may not ${verb} it.`,
  );
}

function requireInTree(row: InfoRow): InfoRow {
  if (row.type === "document") return row;
  throw new AgentDocsError(
    "invalid_input",
    `${JSON.stringify(row.id)} is a memory, which has no place in the tree. Name a document.`,
  );
}

/** The root, then its children, and so on down, through the rows that `follow` accepts. A transaction rests on its shape. */
export async function subtreeLevels(
  snapshot: Snapshot,
  root: InfoRow,
  follow: (row: InfoRow) => boolean,
): Promise<InfoRow[][]> {
  if (root.type === "memory") return [[root]];
  snapshot.restsOnNo("creation", "move", "erasure");
  const levels = [];
  for (let level = [root]; level.length > 0; ) {
    levels.push(level);
    const rows: InfoRow[] = [];
    for (const parents of splitIntoBatches(level, parentsPerRead)) {
      const keys = parents.map((row) => [row.id]);
      const [children] = await snapshot.read([
        { table: "documents", index: "children", keys, columns: infoColumns },
      ]);
      for (const child of children) rows.push(child);
      await pace();
    }
    const order = new Map(level.map((row, index) => [row.id, index]));
    level = rows
      .filter(follow)
      .sort((a, b) => Number(order.get(a.parentId)) - Number(order.get(b.parentId)) || byPosition(a, b));
  }
  return levels;
}

/** Two documents that are created at the same moment may share a position. */
export function byPosition(a: Sibling, b: Sibling): number {
  return (a.position === b.position ? a.id < b.id : String(a.position) < String(b.position)) ? -1 : 1;
}

/**
 * Refuses a parent that is missing, a memory, inside the subtree, or too deep for it.
 * Gives the depth that it would reach, or with none the parent's.
 */
export async function checkDepth(
  { limits }: Handle,
  snapshot: Snapshot,
  parentId: string,
  subtree: { id?: string; height: number } = { height: 0 },
): Promise<number> {
  if (parentId !== "") snapshot.restsOnNo("move", "erasure");
  let depth = subtree.height;
  for (let id = parentId; id !== ""; depth++) {
    if (id === subtree.id) {
      throw new AgentDocsError(
        "invalid_input",
        "A document cannot go under itself: that would be a cycle. Choose a parent outside its subtree.",
      );
    }
    const [rows] = await snapshot.read([{ table: "documents", keys: [[id]], columns: infoColumns }]);
    // The levels above a handle's subtree count too, so only the parent need be visible.
    if (id === parentId) requireInTree(requireLive((await findVisible(snapshot, rows))[0], id));
    id = rows[0]?.parentId ?? "";
  }
  checkLimit(limits, "depth", depth, "Choose a parent nearer the root.");
  return depth;
}

/** The parent and the sibling that a move names, once checked. */
export async function resolveMove(
  handle: Handle,
  snapshot: Snapshot,
  row: InfoRow,
  to: MoveInput,
): Promise<{ parentId: string; anchor: InfoRow | undefined }> {
  requireBelowRoot(snapshot, requireInTree(row), "move");
  snapshot.restsOnNo("move", "erasure");
  if (to.before && to.after) throw new AgentDocsError("invalid_input", "Give `before` or `after`, not both.");
  const anchorId = to.before ?? to.after;
  const anchor = anchorId === undefined ? undefined : requireInTree(await liveDocument(snapshot, anchorId));
  const parentId =
    to.parentId === undefined ? (anchor?.parentId ?? topOfTree(handle)) : (to.parentId ?? topOfTree(handle));
  if (anchor) requireBelowRoot(snapshot, anchor, "put a document beside");
  if (parentId !== row.parentId) {
    const { length: height } = await subtreeLevels(snapshot, row, () => true);
    await checkDepth(handle, snapshot, parentId, { id: row.id, height });
  }
  if (anchor && anchor.parentId !== parentId) {
    throw new AgentDocsError(
      "invalid_input",
      `${JSON.stringify(anchor.id)} is not a child of that parent. Leave out parentId.`,
    );
  }
  return { parentId, anchor };
}

async function positionBeside(transaction: Transaction, anchor: InfoRow, before: boolean): Promise<string> {
  const siblings = queryChildren(anchor.parentId);
  const position = String(anchor.position);
  const bound = before ? { to: position, reverse: true } : { from: position };
  const [near] = await transaction.read([{ ...siblings, ...bound, limit: 2 }]);
  const neighbour = near.find(({ id }) => id !== anchor.id)?.position;
  if (neighbour !== position) {
    const between = before
      ? generateKeyBetween(neighbour, position)
      : generateKeyBetween(position, neighbour);
    if (between.length <= longestPosition) return between;
  }

  const [all] = await transaction.read([siblings]);
  transaction.restsOnWorkspace();
  const ids = all.map((sibling) => sibling.id);
  const positions = generateNKeysBetween(null, null, ids.length + 1);
  const [own = position] = positions.splice(ids.indexOf(anchor.id) + Number(!before), 1);
  for (const [index, id] of ids.entries())
    transaction.update("documents", [id], { position: positions[index] });
  return own;
}

export async function moveDocument(
  handle: Handle,
  transaction: Transaction,
  row: InfoRow,
  to: MoveInput,
  author: Author = {},
): Promise<InfoRow> {
  const { parentId, anchor } = await resolveMove(handle, transaction, row, to);
  if (anchor?.id === row.id) return row;
  const position = anchor
    ? await positionBeside(transaction, anchor, to.before !== undefined)
    : positionAfter((await transaction.read([lastChild(parentId)]))[0][0]);
  transaction.update("documents", [row.id], { parentId, position });
  emitDocumentEvent(transaction, "document.moved", row, author);
  return { ...row, parentId, position };
}
