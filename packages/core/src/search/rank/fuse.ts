/** What is known of one candidate. */
export interface Evidence {
  /** Its score by words; 0 for none. */
  words: number;
  /** Undefined if it has no vector yet. */
  cosine: number | undefined;
}

const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / (values.length || 1);

/** With fewer vectors than this, there is no telling what chance would give. */
const fewestSampled = 12;
/** How many of the best by words are asked whether the vectors agree. */
const witnesses = 3;

/**
 * Joins the scores by words with the cosines. A cosine counts by how far it stands out from those of the `sample`,
 * and the vectors as a whole by how far they can be trusted for this query: they can when they single out what the
 * words do, or when their best stands out more than the best of `total` would by chance. Vectors that are little
 * better than noise thus leave the order by words as it is.
 */
export function fuse(candidates: readonly Evidence[], sample: readonly number[], total: number): number[] {
  const isSampled = sample.length >= fewestSampled;
  const centre = isSampled ? mean(sample) : 0;
  const spread = isSampled
    ? Math.max(Math.sqrt(mean(sample.map((cosine) => (cosine - centre) ** 2))), 0.005)
    : 0.2;
  const standings = candidates.map(({ cosine }) =>
    cosine === undefined ? undefined : (cosine - centre) / spread,
  );
  const byWords = candidates
    .map(({ words }, index) => ({ words, standing: standings[index] }))
    .sort((a, b) => b.words - a.words);
  const agreement = mean(
    byWords.slice(0, witnesses).flatMap(({ words, standing }) => (words > 0 ? (standing ?? []) : [])),
  );
  const best = standings.reduce<number>((most, standing) => Math.max(most, standing ?? 0), 0);
  const chance = Math.sqrt(2 * Math.log(total + 1));
  const trust = Math.max(0.3 * (agreement - 1), 0.7 * (best - chance - 0));
  const weight = Math.min(Math.max(trust, 0.1), 1);
  const bestWords = byWords[0]?.words || 1;
  return candidates.map(({ words }, index) => {
    const standing = standings[index] ?? (words > 0 ? (agreement * words) / bestWords : 0);
    return words / bestWords + (weight * Math.max(standing, 0)) / (best || 1);
  });
}
