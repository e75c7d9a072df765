import * as z from "zod/v4";
import { hashText } from "./disk.ts";

const origin = z.object({
  /** A hash of the folder's identity: metadata is shown to models, and a path on disk should not be. */
  source: z.string(),
  /** A hash of the subfolder that `path` starts from, if not the top. Whoever sees a document may not see those above. */
  folder: z.string().optional(),
  path: z.string().min(1),
  /** A hash of the file, the title that it gave, and the version that matched it. A subfolder's hash may be empty. */
  hash: z.string(),
  title: z.string(),
  version: z.int().min(1),
});

/**
 * Where an imported document came from. It is in the document's metadata, under `importedFrom`, from the commit
 * that creates it, so it stands in for the record until there is one.
 */
export type Origin = z.output<typeof origin>;

/** The value of an origin's `folder`. */
export function hashFolder(source: string, folder: string): string | undefined {
  return folder === "" ? undefined : hashText(`${source}:${folder}`);
}

export function readOrigin(metadata: Record<string, unknown> | undefined): Origin | undefined {
  return metadata?.importedFrom === undefined ? undefined : origin.safeParse(metadata.importedFrom).data;
}
