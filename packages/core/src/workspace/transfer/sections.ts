import * as z from "zod/v4";
import { AgentDocsError } from "../../api/errors.ts";
import { type SectionName, storedTime } from "../../api/transfer.ts";
import { identifier, text } from "../../api/values.ts";
import { conversationTransfer } from "../../conversations/transfer.ts";
import { seesSource } from "../../files/index.ts";
import type { Handle } from "../../kernel/handle.ts";
import { fromIso } from "../../kernel/time.ts";
import type { Snapshot, Transaction } from "../../kernel/transaction.ts";
import { proposalTransfer } from "../../proposals/transfer.ts";
import { activityTransfer } from "../activity-transfer.ts";
import { claimTokens, tokenPattern, toShare } from "../shares.ts";

/** The type of each of an export's documents, by id. */
type DocumentTypes = ReadonlyMap<string, string>;

/** One list of an export beside its documents. A feature that stores something of a user's has one. */
export interface ExportSection<Item = unknown, Kept = Item> {
  schema: z.ZodType<Item>;
  /** In bounded batches, and in the same order each time. */
  read(
    handle: Handle,
    snapshot: Snapshot,
    scopes: string[] | "all",
    documents: DocumentTypes,
  ): AsyncIterable<Item[]>;
  /** What an import holds of an item until its commit, if that can be smaller. */
  keep?(item: Item): Promise<Kept>;
  /** Runs once, inside the import's commit, which rests on the whole workspace. Throws `conflict` for a clash. */
  write(handle: Handle, transaction: Transaction, items: Kept[], documents: DocumentTypes): Promise<void>;
}

export function damaged(fault: string): AgentDocsError {
  return new AgentDocsError("invalid_input", `The export is damaged: ${fault}. Export it again.`);
}

const share = z.strictObject({
  id: identifier,
  documentId: identifier,
  token: z.string().regex(tokenPattern),
  createdAt: storedTime,
  expiresAt: storedTime.nullable(),
});

const shareTransfer: ExportSection<z.output<typeof share>> = {
  schema: share,

  async *read(_handle, snapshot, _scopes, documents) {
    const [rows] = await snapshot.read([{ table: "shares", prefix: [] }]);
    yield rows.filter(({ documentId }) => documents.has(documentId)).map(toShare);
  },

  async write(handle, transaction, shares, documents) {
    if (shares.some(({ documentId }) => documents.get(documentId) !== "document"))
      throw damaged("a share has no document");
    const names = shares.flatMap(({ id, token }) => [`id ${id}`, `token ${token}`]);
    if (new Set(names).size < names.length) throw damaged("a share occurs twice");
    const [[taken]] = await transaction.read([
      { table: "shares", keys: shares.map(({ id }) => [id]), columns: ["id"] },
    ]);
    if (taken)
      throw new AgentDocsError(
        "conflict",
        `A share with the id ${JSON.stringify(taken.id)} is here already. Revoke it first.`,
        { id: taken.id },
      );
    const tokens = await claimTokens(
      handle,
      shares.map(({ token }) => token),
    );
    transaction.put(
      "shares",
      shares.map((each, index) => ({
        ...each,
        token: tokens[index] as string,
        createdAt: Date.parse(each.createdAt),
        expiresAt: fromIso(each.expiresAt),
      })),
    );
  },
};

const file = z.strictObject({
  documentId: identifier,
  source: text,
  record: z.record(z.string(), z.unknown()),
});

const fileTransfer: ExportSection<z.output<typeof file>> = {
  schema: file,

  async *read(handle, snapshot, _scopes, documents) {
    const [rows] = await snapshot.read([{ table: "files", prefix: [] }]);
    yield rows
      .filter(({ documentId, source }) => documents.has(documentId) && seesSource(handle, source))
      .map(({ documentId, source, record }) => ({
        documentId,
        source,
        record: JSON.parse(record) as Record<string, unknown>,
      }));
  },

  async write(_handle, transaction, files, documents) {
    if (files.some(({ documentId }) => !documents.has(documentId))) throw damaged("a file has no document");
    const byKey = new Map(files.map((each) => [`${each.documentId}\0${each.source}`, each]));
    transaction.put(
      "files",
      Array.from(byKey.values(), (each) => ({ ...each, record: JSON.stringify(each.record) })),
    );
  },
};

/** Checks that a section's functions agree on its items. */
const asSection = <Item, Kept>(section: ExportSection<Item, Kept>): ExportSection =>
  section as unknown as ExportSection;

export const sections: Record<SectionName, ExportSection> = {
  proposals: asSection(proposalTransfer),
  shares: shareTransfer,
  files: fileTransfer,
  conversations: conversationTransfer,
  activity: activityTransfer,
};
