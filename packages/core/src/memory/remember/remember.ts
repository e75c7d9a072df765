import type { Remembered, RememberInput } from "../../api/memory.ts";
import { pace } from "../../common/pace.ts";
import type { Author } from "../../documents/history/log.ts";
import { keyHolders, memoryDigests, unfoldedMemories } from "../../documents/memory-digests.ts";
import { toInfo } from "../../documents/rows.ts";
import { noScope, requireWritable, writeScope } from "../../kernel/access.ts";
import type { Handle } from "../../kernel/handle.ts";
import { fromIso } from "../../kernel/time.ts";
import { mostRowConditions, type Snapshot, type Transaction } from "../../kernel/transaction.ts";
import { liveMemories, type MemoryRow, memoryRowColumns } from "../rows.ts";
import { type PlannedMemory, type PlannedOutcome, RememberPlan } from "./plan.ts";
import { dropErasedQuotes } from "./quotes.ts";
import { createMemoryRow, rewriteMemoryRow } from "./write.ts";

/** The live memories of a scope that the inputs may rewrite or repeat. One round trip. */
async function readConcerned(
  snapshot: Snapshot,
  scope: string,
  inputs: readonly RememberInput[],
): Promise<{ rows: MemoryRow[]; unfolded: MemoryRow[] }> {
  const [digests, keys, ids] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { content, key = null, replaces } of inputs) {
    const { digest, keyDigest } = memoryDigests(content, key);
    digests.add(digest);
    if (keyDigest !== null) keys.add(keyDigest);
    if (replaces) ids.add(replaces.id);
    await pace();
  }
  const source = { table: "documents", columns: memoryRowColumns } as const;
  const lookups = [
    { ...source, index: "digest", keys: Array.from(digests, (digest) => [scope, 0, digest]) },
    { ...source, index: "key", keys: Array.from(keys, (key) => [scope, key, 0]) },
    { ...source, keys: Array.from(ids, (id) => [id]) },
  ];
  const [found, [unfolded = []]] = await Promise.all([
    snapshot.read(lookups.filter((lookup) => lookup.keys.length > 0)),
    snapshot.read(scope === noScope ? [{ ...unfoldedMemories, ...source }] : []),
  ]);
  const rows = [...new Map([...found, unfolded].flat().map((row) => [row.id, row])).values()];
  return {
    rows: rows.filter((row) => row.type === "memory" && row.scope === scope && !row.deleted),
    unfolded,
  };
}

/** When the text was learned, which a later change of the pin or the title does not move. */
async function readTextTime(snapshot: Snapshot, row: MemoryRow): Promise<number> {
  const contains = { column: "changed", text: "content" };
  const [[last]] = await snapshot.read([
    { table: "versions", prefix: [row.id], contains, reverse: true, limit: 1, columns: ["at"] },
  ]);
  return last?.at ?? row.createdAt;
}

/** The commit is stale if another has stored one of these keys or texts since they were read. */
function restOnBeingFirst(
  transaction: Transaction,
  scope: string,
  targets: readonly PlannedMemory[],
  known: ReadonlySet<string>,
): void {
  if (targets.length > mostRowConditions) {
    transaction.restsOnNoNewRow(liveMemories(scope));
    return;
  }
  for (const { stored, key, current } of targets) {
    if (key !== null && key !== stored?.key)
      transaction.restsOn({ range: keyHolders(scope, key), exists: false });
    const { digest } = memoryDigests(current.content, null);
    if (stored || known.has(digest)) continue;
    transaction.restsOn({
      range: { table: "documents", index: "digest", prefix: [scope, 0, digest] },
      exists: false,
    });
  }
}

/** The live memory that `remember` would rewrite or repeat. One round trip. */
export async function findRewritten(
  handle: Handle,
  snapshot: Snapshot,
  input: RememberInput,
): Promise<MemoryRow | undefined> {
  const { rows } = await readConcerned(snapshot, writeScope(handle), [input]);
  const stored = rows.map((row) => ({ row, at: row.updatedAt }));
  return new RememberPlan(stored, snapshot.now).find(input)?.stored;
}

/** New memories cost one read, and rewriting one more. */
export async function rememberAllIn(
  handle: Handle,
  transaction: Transaction,
  given: readonly RememberInput[],
  author: Author,
): Promise<Remembered[]> {
  const scope = writeScope(handle);
  requireWritable(transaction, scope);
  const [{ rows, unfolded }, inputs] = await Promise.all([
    readConcerned(transaction, scope, given),
    dropErasedQuotes(transaction, scope, given, author.sessionId),
  ]);
  for (const row of unfolded) {
    transaction.update("documents", [row.id], memoryDigests(row.text ?? "", row.key));
    await pace();
  }
  const earliest = inputs.reduce(
    (time, { at }) => Math.min(time, fromIso(at) ?? time),
    Number.POSITIVE_INFINITY,
  );
  const stored = await Promise.all(
    rows.map(async (row) => ({
      row,
      at: row.version > 1 && earliest < row.updatedAt ? await readTextTime(transaction, row) : row.updatedAt,
    })),
  );

  const plan = new RememberPlan(stored, transaction.now);
  const effects: PlannedOutcome[] = [];
  for (const input of inputs) {
    effects.push(plan.add({ ...input, sessionId: input.sessionId ?? author.sessionId }));
    await pace();
  }
  const targets = [...new Set(effects.map(({ target }) => target))];
  restOnBeingFirst(transaction, scope, targets, new Set(rows.flatMap((row) => row.digest ?? [])));

  const storedById = new Map(stored.map((memory) => [memory.row.id, memory]));
  const written = new Map<PlannedMemory, MemoryRow>();
  // Started together, the rewrites share their read.
  await Promise.all(
    targets.map(async (target) => {
      const old = storedById.get(target.stored?.id ?? "");
      if (old) written.set(target, await rewriteMemoryRow(handle, transaction, target, old, author));
    }),
  );
  for (const [arrival, target] of targets.filter(({ stored }) => !stored).entries()) {
    written.set(target, createMemoryRow(handle, transaction, target, author, arrival));
    await pace();
  }
  return effects.map(({ target, ...effect }) => ({ ...toInfo(written.get(target) as MemoryRow), ...effect }));
}

export async function rememberIn(
  handle: Handle,
  transaction: Transaction,
  input: RememberInput,
  author: Author,
): Promise<Remembered> {
  return (await rememberAllIn(handle, transaction, [input], author))[0] as Remembered;
}
