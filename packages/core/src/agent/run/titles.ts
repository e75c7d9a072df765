// A model may name a document by its title, or by a link to it, wherever an id is asked for.
import type { TitleMatch } from "../../api/documents.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Invocation, ToolContext } from "../definition.ts";

const idFields = /^(?:id|before)$|Id$/;
const mostNamed = 8;

/** `Budget` for `[[Plans/Budget#Q3|the budget]]` and for `../Budget.md`. */
export function stripLink(name: string): string {
  const target = /^!?\[\[([^\]|#]*)/.exec(name)?.[1] ?? /^([^#]*)\.mdx?(?:#.*)?$/i.exec(name)?.[1];
  return target === undefined ? name : (target.split("/").at(-1) ?? "").replaceAll("%20", " ");
}

/** The id of the one document of that title. A read may go by a part of the title; a write may not. */
async function findByName(name: string, loosely: boolean, context: ToolContext): Promise<string | undefined> {
  const { workspace, meter } = context;
  const bare = stripLink(name).trim();
  const tries = [...new Set([name.trim(), bare])].map((query) => ({ query, exact: true }));
  let matches: TitleMatch[] = [];
  for (const { query, exact } of [...tries, { query: bare, exact: false }]) {
    if (query === "") return undefined;
    matches = (await workspace.documents.findByTitle(query, { exact })).items;
    if (matches.length === 1 && (exact || loosely)) return matches[0]?.id;
    if (matches.length > 0) break;
  }
  if (matches.length === 0) return undefined;
  const choices = matches
    .slice(0, mostNamed)
    .map(({ id, path }) => `${id} (${meter.clip(path.join(" > "), 60)})`);
  throw new AgentDocsError(
    "not_found",
    `No document has the id ${JSON.stringify(name)}. Use the id of the one you mean: ${choices.join(", ")}.`,
  );
}

/** Runs `work`, and again with a document's id in place of each name that turns out to be its title. */
export async function resolvingTitles<Result>(
  invocation: Invocation,
  work: () => Promise<Result>,
): Promise<Result> {
  const { definition, input, context } = invocation;
  try {
    return await work();
  } catch (error) {
    const { id: name, deleted }: Record<string, unknown> =
      error instanceof AgentDocsError && error.code === "not_found" ? error.details : {};
    const id = typeof name === "string" && !deleted && (await findByName(name, !definition.plan, context));
    const json = JSON.stringify(input, function (this: object, key, value) {
      // The `before` of an edit is a node, and may be a heading with a document's title.
      return value === name && idFields.test(key) && !(key === "before" && "op" in this) ? id : value;
    });
    if (!id || json === JSON.stringify(input)) throw error;
    invocation.input = JSON.parse(json);
    return resolvingTitles(invocation, work);
  }
}
