// A folder of Markdown files as a workspace, as it would be after some days of use.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";
import type { Workspace } from "@agent-docs/core";

const dayMs = 86_400_000;

/** Text by file name. */
export type Files = Map<string, string>;

export function readFiles(folder: string): Files {
  const names = readdirSync(folder).filter((name) => name.endsWith(".md"));
  return new Map(names.sort().map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

/** The one file whose name ends so. */
export function findFile(files: Files, ending: string): string {
  const [name, ...others] = [...files.keys()].filter((one) => one.endsWith(`${ending}.md`));
  if (name === undefined || others.length > 0)
    throw new Error(`Not just one file's name ends in ${ending}.md.`);
  return name;
}

/** As long as a generated id, and as costly in tokens, but the same on every run. */
export function makeId(name: string): string {
  let state = 7;
  for (const character of name) state = (state * 31 + (character.codePointAt(0) ?? 0)) % 2 ** 45;
  return state.toString(32).padStart(9, "k");
}

/** An opening heading, else the file's own name. Names are `owner__project__path.md`. */
function findTitle(name: string, text: string): string {
  const [, project, path = name] = name.replace(/\.md$/, "").split("__");
  if (path === "CHANGELOG") return `${project} changelog`;
  const heading = /^# (.+)/m.exec(text.slice(0, 3000).split("```", 1)[0] ?? "")?.[1];
  return heading ?? path.replace(/^(?:text|Notes|References)-/, "").replaceAll("-", " ");
}

export async function seedLibrary({ documents }: Workspace, files: Files): Promise<void> {
  mock.timers.enable({ apis: ["Date"], now: Date.now() - 10 * dayMs });
  try {
    for (const [name, content] of files)
      await documents.create({ id: makeId(name), title: findTitle(name, content), content });
  } finally {
    mock.timers.reset();
  }
}
