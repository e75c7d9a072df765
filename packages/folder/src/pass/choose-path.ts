import type { FileEntry } from "@agent-docs/core";
import { isTracked } from "../ledger.ts";
import { childFolder } from "../paths.ts";
import type { Pass } from "./pass.ts";

export interface WantedPath {
  folder: string;
  stem: string;
  ending: string;
  /** A file already had this name. On Linux it then keeps it beside one that differs only in letter case. */
  isKept: boolean;
}

/** The last number given to each name in a pass, so that many equal titles do not take quadratic time. */
const lastNumbers = new WeakMap<Pass, Map<string, number>>();

/** The wanted path, then the same with ` (2)` and so on, leaving out those that another document has. */
export function* suggestPaths(pass: Pass, entry: FileEntry, wanted: WantedPath): Generator<string, never> {
  const { folder, stem, ending, isKept } = wanted;
  const numbers = lastNumbers.get(pass) ?? new Map<string, number>();
  lastNumbers.set(pass, numbers);
  for (let number = numbers.get(folder + stem) ?? 1; ; number++) {
    const path = `${folder}${stem}${number === 1 ? "" : ` (${number})`}${ending}`;
    const rivals = pass.ledger
      .namesakes(path)
      .filter(isTracked)
      .filter((other) => other !== entry);
    const isExact = isKept && number === 1 && process.platform === "linux";
    if (rivals.some(({ record }) => !isExact || childFolder(record.path) === childFolder(path))) continue;
    if (number > 1) numbers.set(folder + stem, number);
    yield path;
  }
}
