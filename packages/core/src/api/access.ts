import * as z from "zod/v4";
import type { Limits } from "./limits.ts";
import { identifier, listOf } from "./values.ts";

/** Each role may do all that the ones before it may. */
export const roles = ["reader", "suggester", "editor", "owner"] as const;

export type Role = (typeof roles)[number];

export const workspaceOptions = z.strictObject({
  /** Who history and the activity record name. The user id by default. */
  actor: identifier.optional(),
  /** Memories and conversations are written to the first, and read from all of them and from no scope. */
  scope: z.union([identifier, listOf(identifier, 20)]).optional(),
  /** `owner` by default. */
  role: z.enum(roles).optional(),
  /** A document's id. Every document outside its subtree is `not_found`. */
  under: identifier.optional(),
});

export type WorkspaceOptions = z.input<typeof workspaceOptions>;

/** The limits of one handle on a workspace. */
export interface Access {
  scopes: string[];
  role: Role;
  under: string | null;
}

/** What a handle may do, so that a page or a tool set offers no more. */
export interface Permissions extends Access {
  userId: string;
  actor: string;
  /** Make and withdraw proposals. */
  propose: boolean;
  /** Change documents, and decide on proposals. */
  write: boolean;
  /** Write memories and conversations. A reader or a suggester may only in a scope of its own. */
  remember: boolean;
  /** Purge, prune, share, export and import. */
  manage: boolean;
}

/** What a handle in this process can tell without waiting. */
export interface Hints {
  permissions: Permissions;
  limits: Limits;
  countTokens: ((text: string) => number) | undefined;
}
