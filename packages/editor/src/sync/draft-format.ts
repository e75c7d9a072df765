import type { Block } from "@agent-docs/core";
import { sharedEnds } from "@agent-docs/core/diff";
import { type Codec, splitMarkdown } from "@agent-docs/core/markdown";
import { listInnerIds, withIds } from "../ids.ts";
import type { SavedBlock } from "./saved.ts";

/** A bare id stands for a block that the person has not touched. */
type PackedBlock = number | (Block & { innerIds: (number | undefined)[] });

/** A text, as what it has between the first `head` and the last `tail` characters of another. */
type Splice = [head: number, middle: string, tail: number];

/** Text that is not known to be stored, and what it was typed over. */
export interface Draft {
  /** The document's, which tells it from another that has its id. */
  createdAt: string;
  /** In milliseconds since 1970. */
  keptAt: number;
  /** The JSON of the blocks that were typed over. */
  base: string;
  /** That of the text, and then of what each save that had no answer would have made. */
  later: Splice[];
}

/** Versions of one document, the base first. Only the blocks that differ among them have their text. */
export function packVersions(versions: readonly SavedBlock[][]): Pick<Draft, "base" | "later"> {
  const counts = new Map<Block, number>();
  for (const entries of versions)
    for (const { block } of entries) counts.set(block, (counts.get(block) ?? 0) + 1);
  const pack = ({ block, node }: SavedBlock): PackedBlock =>
    block.id > 0 && counts.get(block) === versions.length
      ? block.id
      : {
          innerIds: listInnerIds(node),
          id: block.id,
          type: block.type,
          gap: block.gap,
          source: block.source,
        };
  const [base = "", ...others] = versions.map((entries) => JSON.stringify(entries.map(pack)));
  const later = others.map((json): Splice => {
    const { head, tail } = sharedEnds(base, json);
    return [head, json.slice(head, json.length - tail), tail];
  });
  return { base, later };
}

/** Undoes `packVersions`. A block that the draft did not touch is as it is `saved` now, or is gone. */
export function unpackVersions(
  { base, later }: Draft,
  saved: readonly SavedBlock[],
  codec: Codec,
): SavedBlock[][] {
  const byId = new Map(saved.map((entry) => [entry.block.id, entry]));
  const unpack = (packed: PackedBlock): SavedBlock | [] => {
    if (typeof packed === "number") return byId.get(packed) ?? [];
    const { innerIds, ...block } = packed;
    const [{ inner } = {}] = splitMarkdown(block.source, { maxDepth: Number.POSITIVE_INFINITY }).blocks;
    return { block, node: withIds(codec.parse({ ...block, inner }), block.id, innerIds) };
  };
  const others = later.map(
    ([head, middle, tail]) => base.slice(0, head) + middle + base.slice(base.length - tail),
  );
  return [base, ...others].map((json) => (JSON.parse(json) as PackedBlock[]).flatMap(unpack));
}
