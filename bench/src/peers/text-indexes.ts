// The usual ways to search short texts in JavaScript. Each gives the texts of the best ten.
import { DatabaseSync } from "node:sqlite";
import MiniSearch from "minisearch";

const stopWords = new Set(
  "the of and to a in is that for it with as was on at by we this from be".split(" "),
);

export function openMiniSearch(texts: readonly string[]): (query: string) => unknown[] {
  const index = new MiniSearch({ fields: ["text"] });
  index.addAll(texts.map((text, id) => ({ id, text })));
  return (query) =>
    index
      .search(query)
      .slice(0, 10)
      .map(({ id }) => texts[id]);
}

/** FTS5 with the Porter stemmer and BM25. Stop words are taken out of the query. */
export function openFts5(
  path: string,
  texts: readonly string[],
): { search(query: string): unknown[]; close(): void } {
  const database = new DatabaseSync(path);
  database.exec(
    "pragma journal_mode = wal; create virtual table notes using fts5(text, tokenize = porter); begin",
  );
  const insert = database.prepare("insert into notes values (?)");
  for (const text of texts) insert.run(text);
  database.exec("commit; insert into notes(notes) values ('optimize')");
  const select = database.prepare("select text from notes where notes match ? order by rank limit 10");
  const search = (query: string): unknown[] => {
    const terms = (query.toLowerCase().match(/\w+/g) ?? []).filter((term) => !stopWords.has(term));
    return terms.length > 0 ? select.all(terms.map((term) => `"${term}"`).join(" OR ")) : [];
  };
  return { search, close: () => database.close() };
}
