/** For a Chinese character, its traditional or simplified forms. */
export type CharacterForms = ReadonlyMap<string, readonly string[]>;

const common = /^[\u4e00-\u9fff]$/;
const noForms: CharacterForms = new Map();
let loaded: Promise<CharacterForms> | undefined;

async function loadTable(): Promise<CharacterForms> {
  // @ts-expect-error The package has no types for its tables.
  const { default: table } = (await import("opencc-js/dict/TSCharacters")) as { default: string };
  const forms = new Map<string, string[]>();
  for (const entry of table.split("|")) {
    const [traditional = "", simplified = ""] = entry.split(" ");
    if (traditional === simplified || !common.test(traditional) || !common.test(simplified)) continue;
    forms.set(traditional, [...(forms.get(traditional) ?? []), simplified]);
    forms.set(simplified, [...(forms.get(simplified) ?? []), traditional]);
  }
  return forms;
}

/** The table is large, so it is loaded only for a query that has such characters. */
export function loadCharacterForms(query: string): Promise<CharacterForms> | CharacterForms {
  if (!/\p{sc=Han}/u.test(query)) return noForms;
  loaded ??= loadTable();
  return loaded;
}

/** The other ways to write a term of one or two characters. */
export function otherWritings(term: string, forms: CharacterForms): string[] {
  let writings = [""];
  for (const character of term) {
    const ways = [character, ...(forms.get(character) ?? [])];
    writings = writings.flatMap((start) => ways.map((way) => start + way));
  }
  return writings.slice(1);
}
