import { createHash } from "node:crypto";
import type { DocumentInfo } from "@agent-docs/core";
import * as z from "zod/v4";

const origin = z.object({
  /** A hash of the folder's identity: metadata is shown to models, and a path on disk should not be. */
  source: z.string(),
  /** From the imported folder, with `/` between names. A subfolder's ends in `/`. */
  path: z.string(),
  /** A hash of the file, the title that it gave, and the version that matched it, at the last import. */
  hash: z.string(),
  title: z.string(),
  version: z.number(),
});

/** Where an imported document came from. It is kept in the document's metadata, under `importedFrom`. */
export type Origin = z.output<typeof origin>;

export function originOf({ metadata }: DocumentInfo): Origin | undefined {
  return metadata.importedFrom === undefined ? undefined : origin.safeParse(metadata.importedFrom).data;
}

export function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 20);
}

export function isFolder({ path }: Pick<Origin, "path">): boolean {
  return path.endsWith("/");
}

/** The folder that holds a file or folder. It is empty at the top. */
export function folderOf(path: string): string {
  return path.replace(/[^/]+\/?$/, "");
}
