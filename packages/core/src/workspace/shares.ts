import { AgentDocsError } from "../api/errors.ts";
import type { Share, SharedDocument, Shares } from "../api/shares.ts";
import { shareInput } from "../api/shares.ts";
import { parseInput } from "../api/values.ts";
import { infoRows, liveDocument, parseId, readDocument } from "../documents/rows.ts";
import type { Handle } from "../kernel/handle.ts";
import { randomId } from "../kernel/ids.ts";
import { fromIso, toIso } from "../kernel/time.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Row } from "../storage/tables.ts";

/** The user id under which `shareOwners` is kept, so that a link need not reveal whose it is. */
export const directoryUser = "";

/** 160 random bits. */
const tokenLength = 32;
export const tokenPattern: RegExp = new RegExp(`^[0-9a-z]{${tokenLength}}$`);

export function toShare(row: Row<"shares">): Share {
  const { id, documentId, token } = row;
  return { id, documentId, token, createdAt: toIso(row.createdAt), expiresAt: toIso(row.expiresAt) };
}

/**
 * Records the user as the tokens' owner, and gives the tokens to use: a new one for each that another user owns.
 * It comes before the share's own commit, and an entry without a share opens nothing.
 */
export async function claimTokens(handle: Handle, tokens: readonly string[]): Promise<string[]> {
  if (tokens.length === 0) return [];
  return handle.writeDirectory(async (transaction) => {
    const [owners] = await transaction.read([{ table: "shareOwners", keys: tokens.map((token) => [token]) }]);
    transaction.restsOnWorkspace();
    const taken = new Set(owners.filter(({ owner }) => owner !== handle.userId).map(({ token }) => token));
    const claimed = tokens.map((token) => (taken.has(token) ? randomId(tokenLength) : token));
    transaction.put(
      "shareOwners",
      claimed.map((token) => ({ token, owner: handle.userId })),
    );
    return claimed;
  });
}

/** Drops the directory entries of erased shares. A revoked link keeps its entry, so that nobody else can claim it. */
export async function releaseTokens(handle: Handle, tokens: readonly string[] | "all"): Promise<void> {
  if (tokens.length === 0) return;
  await handle.writeDirectory(async (transaction) => {
    const [owned] = await transaction.read([
      { table: "shareOwners", index: "owner", prefix: [handle.userId] },
    ]);
    const released = new Set(tokens === "all" ? owned.map(({ token }) => token) : tokens);
    transaction.kind = "erasure";
    transaction.delete(
      "shareOwners",
      owned.filter(({ token }) => released.has(token)).map(({ token }) => [token]),
    );
  });
}

/** A link that is unknown, expired or revoked, or whose document is deleted, gets the same answer. */
export async function openShare(
  handleFor: (userId: string) => Handle,
  token: string,
): Promise<SharedDocument> {
  const closed = new AgentDocsError(
    "not_found",
    "This link does not open a document. Ask its owner for a new one.",
  );
  if (typeof token !== "string" || !tokenPattern.test(token)) throw closed;
  const [[entry]] = await handleFor(directoryUser).read((snapshot) =>
    snapshot.read([{ table: "shareOwners", keys: [[token]] }]),
  );
  if (!entry) throw closed;
  return handleFor(entry.owner).read(async (snapshot) => {
    const [[share]] = await snapshot.read([{ table: "shares", index: "token", keys: [[token]] }]);
    if (!share || (share.expiresAt !== null && share.expiresAt <= snapshot.now)) throw closed;
    const { row, content } = await readDocument(snapshot, share.documentId).catch((error: unknown) => {
      throw error instanceof AgentDocsError && error.code === "not_found" ? closed : error;
    });
    return { title: row.title, content };
  });
}

export function createShares(handle: Handle): Shares {
  return {
    async create(id, input = {}) {
      const expiresAt = fromIso(parseInput(shareInput, input, "input").expiresAt);
      const shareable = async (snapshot: Snapshot): Promise<void> => {
        if ((await liveDocument(snapshot, parseId(id))).type === "document") return;
        throw new AgentDocsError(
          "invalid_input",
          "A memory cannot be shared. Copy it into a document, and share that.",
        );
      };
      await handle.read(shareable);
      const [token = ""] = await claimTokens(handle, [randomId(tokenLength)]);
      return handle.write(async (transaction) => {
        await shareable(transaction);
        const row = { id: randomId(12), documentId: id, token, createdAt: transaction.now, expiresAt };
        transaction.put("shares", [row]);
        transaction.emit({ type: "shares.changed", documentId: id });
        return toShare(row);
      });
    },

    list: (id) =>
      handle.read(async (snapshot) => {
        await liveDocument(snapshot, parseId(id));
        const [rows] = await snapshot.read([{ table: "shares", index: "document", prefix: [id] }]);
        return rows.map(toShare);
      }),

    revoke: (shareId) =>
      handle.write(async (transaction) => {
        const [[share]] = await transaction.read([{ table: "shares", keys: [[parseId(shareId)]] }]);
        if (!share || (await infoRows(transaction, [share.documentId])).length === 0)
          throw new AgentDocsError(
            "not_found",
            `There is no share ${JSON.stringify(shareId)}. List the document's shares.`,
          );
        transaction.restsOnRow("shares", [shareId]);
        transaction.delete("shares", [[shareId]]);
        transaction.emit({ type: "shares.changed", documentId: share.documentId }, { action: "unshared" });
      }),
  };
}
