export interface MeasureOptions {
  /** Timed calls of each contender. */
  rounds?: number;
  /** Stops early after this long, once three rounds are in. */
  seconds?: number;
  warmup?: number;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** The median wall time of each contender in milliseconds. They take turns, and the first to go rotates. */
export async function measure<Name extends string>(
  contenders: Record<Name, (round: number) => unknown>,
  { rounds = 200, seconds = 3, warmup = 3 }: MeasureOptions = {},
): Promise<Record<Name, number>> {
  const runs = (Object.keys(contenders) as Name[]).map((name) => ({ name, times: [] as number[] }));
  let deadline = Number.POSITIVE_INFINITY;
  for (let round = 0; round < warmup + rounds; round++) {
    if (round === warmup) deadline = performance.now() + seconds * 1000;
    if (round >= warmup + 3 && performance.now() > deadline) break;
    const first = round % runs.length;
    for (const { name, times } of [...runs.slice(first), ...runs.slice(0, first)]) {
      const start = performance.now();
      await contenders[name](round);
      if (round >= warmup) times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(runs.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

/** Prints rows as a Markdown table under a heading, with numbers to three significant digits. */
export function report(title: string, rows: readonly Record<string, string | number>[]): void {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const cell = (value: string | number = ""): string =>
    typeof value === "number" ? value.toLocaleString("en", { maximumSignificantDigits: 3 }) : value;
  const lines = [
    columns,
    columns.map(() => "---"),
    ...rows.map((row) => columns.map((name) => cell(row[name]))),
  ];
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}
