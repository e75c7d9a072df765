import * as z from "zod/v4";
import { moment } from "./values.ts";

export const shareInput = z.strictObject({ expiresAt: moment.nullish() });

export type ShareInput = z.input<typeof shareInput>;

export interface Share {
  id: string;
  documentId: string;
  /** The secret that `openShare` takes: 160 random bits, which do not reveal the owner. */
  token: string;
  createdAt: string;
  expiresAt: string | null;
}

export interface SharedDocument {
  title: string;
  content: string;
}

export interface Shares {
  /** A memory cannot be shared. Deleting the document ends its links, and restoring it does not revive them. */
  create(id: string, input?: ShareInput): Promise<Share>;
  list(id: string): Promise<Share[]>;
  revoke(shareId: string): Promise<void>;
}
