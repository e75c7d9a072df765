/** What is known of one candidate. */
export interface Evidence {
  /** Its score by words; 0 for none. */
  words: number;
  /** Undefined if it has no vector yet. */
  cosine: number | undefined;
}

/** With fewer vectors than this there is no telling what chance would give, so a usual spread stands in. */
const fewestSampled = 12;
const usualSpread = 0.2;
/** Makes up for the ends of the sample. */
const trimmedSpread = 1.15;
const leastSpread = 0.005;
/** How many of the best by words are asked whether the vectors agree, and the standing that is agreement by chance. */
const witnesses = 3;
const chanceAgreement = 1;
/** The trust that one spread of agreement earns, and one spread by which the best vector beats chance. */
const agreementTrust = 0.15;
const excessTrust = 1.2;
const chanceMargin = 0.8;
const leastTrust = 0.1;
const mostTrust = 3;

const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / (values.length || 1);

/**
 * Joins the scores by words with the cosines. A candidate's standing is by how many spreads its cosine lies above
 * those of the `sample`. The standings count as far as the vectors can be trusted for this query: they can when they
 * single out what the words do, or when their best stands higher than the best of `total` would by chance. Vectors
 * that are little better than noise thus leave the order by words as it is.
 *
 * On three of the `facts` users, words alone find 82% in the top 10. Synthetic vectors that alone find 5%, 25%, 55%,
 * 84% and 99.5% make that 82%, 84%, 85%, 87% and 95%.
 */
export function fuse(candidates: readonly Evidence[], sample: readonly number[], total: number): number[] {
  const isSampled = sample.length >= fewestSampled;
  // The sample may hold a true match, so its two ends are left out.
  const usual = sample.toSorted((a, b) => a - b).slice(1, -1);
  const centre = isSampled ? mean(usual) : 0;
  const spread = isSampled
    ? trimmedSpread * Math.sqrt(mean(usual.map((cosine) => (cosine - centre) ** 2)))
    : usualSpread;
  const rated = candidates.map(({ words, cosine }) => ({
    words,
    standing: cosine === undefined ? undefined : (cosine - centre) / Math.max(spread, leastSpread),
  }));
  const byWords = rated.filter(({ words }) => words > 0).sort((a, b) => b.words - a.words);
  const agreement = mean(byWords.slice(0, witnesses).flatMap(({ standing }) => standing ?? []));
  const best = rated.reduce((most, { standing = 0 }) => Math.max(most, standing), 0);
  const excess = best - Math.sqrt(2 * Math.log(total + 1)) - chanceMargin;
  const earned = Math.max(agreementTrust * (agreement - chanceAgreement), excessTrust * excess);
  const trust = Math.min(Math.max(earned, leastTrust), mostTrust);
  const bestWords = byWords[0]?.words ?? 1;
  // One with no vector yet is taken to agree with its words as the others do.
  return rated.map(
    ({ words, standing = (agreement * words) / bestWords }) =>
      words / bestWords + (trust * Math.max(standing, 0)) / (best || 1),
  );
}
