// The index packs records of one size into byte columns. Each starts with its slot, or with bits that hold it.

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** The records of `packed` that `keep` passes, then `added`. `keep` gets a record's first four bytes. */
export function rewriteRecords(
  packed: Uint8Array | undefined,
  recordSize: number,
  keep: (head: number) => boolean,
  added: readonly Uint8Array[],
): Uint8Array {
  const runs: Uint8Array[] = [];
  if (packed) {
    const view = viewOf(packed);
    let start = 0;
    for (let offset = 0; offset < packed.length; offset += recordSize) {
      if (keep(view.getUint32(offset, true))) continue;
      if (offset > start) runs.push(packed.subarray(start, offset));
      start = offset + recordSize;
    }
    runs.push(packed.subarray(start));
  }
  runs.push(...added);
  const result = new Uint8Array(runs.reduce((length, run) => length + run.length, 0));
  let offset = 0;
  for (const run of runs) {
    result.set(run, offset);
    offset += run.length;
  }
  return result;
}
