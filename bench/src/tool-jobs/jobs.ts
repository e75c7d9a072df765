// What users ask of an agent, each with the state in which it must leave the workspace.
import type { Workspace } from "@agent-docs/core";

/** A document is named by the end of its file's name. */
export interface Scene {
  workspace: Workspace;
  id(file: string): string;
  original(file: string): string;
}

export interface Job {
  /** The user's messages. Whatever is proposed is accepted after the last. */
  says: string[];
  prepare?(scene: Scene): Promise<unknown>;
  /** By file, what must have become of its text: another text, a test of it, or null for deleted. The rest stay. */
  texts?: Record<string, (original: string, scene: Scene) => string | null | ((text: string) => boolean)>;
  answer?: RegExp;
  holds?(scene: Scene): Promise<boolean>;
}

export const tags = "features-tags";
export const daily = "features-daily-notes";
export const telegram = "telegram-usage";
export const contains = "various-collections";
export const started = "en-guide-getting-started";
export const queries = "query-types";
export const backlinks = "features-backlinking";
export const filters = "resource-filters";
export const meeting = "Meeting-with-Steph";
export const paletteFiles = ["features-commands", "custom-snippets", tags];

/** From the start of one text up to the start of another, or to the end. */
export function between(text: string, start: string, end?: string): string {
  const from = text.indexOf(start);
  return text.slice(from, end === undefined ? undefined : text.indexOf(end, from + 1));
}

const without = (text: string, start: string, end?: string): string =>
  text.replace(between(text, start, end), "");
const squeeze = (text: string): string => text.replace(/\s+/g, " ").trim();
const alike = (expected: string) => (text: string) => squeeze(text) === squeeze(expected);

/** Only the stretch between two texts has changed, and it passes a test. */
function rewritten(
  original: string,
  start: string,
  end: string,
  test: (part: string) => boolean,
): (text: string) => boolean {
  const [head = "", tail = ""] = original.split(between(original, start, end));
  return (text) =>
    text !== original &&
    text.startsWith(head) &&
    text.endsWith(tail) &&
    test(text.slice(head.length, -tail.length));
}

function replaceIn({ workspace, id }: Scene, file: string, find: string, content: string): Promise<unknown> {
  return workspace.documents.edit(id(file), [{ op: "replaceText", find, content }]);
}

async function listMemories({ workspace }: Scene): Promise<string> {
  return (await workspace.memory.list()).items.map(({ content }) => content).join("\n");
}

export const jobs: Record<string, Job> = {
  typo: {
    says: ['In my "Daily Notes" doc, "quikcly" is misspelt. Fix it.'],
    prepare: (scene) => replaceIn(scene, daily, "quickly", "quikcly"),
    texts: { [daily]: (text) => text },
  },
  rewrite: {
    says: ['Rewrite the "Tag Search" section of "Tags" as one short paragraph. Keep its heading.'],
    texts: {
      [tags]: (text) =>
        rewritten(text, "Search for all occ", "## Custom Tag", (part) => !/^(1\.|>)/m.test(part)),
    },
  },
  translate: {
    says: ["把《Telegram 图床使用说明》里“2. 获取 Chat ID”这一节（连同它的小节）翻译成英文。"],
    texts: {
      [telegram]: (text) =>
        rewritten(
          text,
          "### 2. 获取",
          "## 最后",
          (part) => !/[的把]/.test(part) && part.split("#### ").length === 4,
        ),
    },
  },
  moveSection: {
    says: ['In "Tags", move "Creating Tags" with its subsections to just before "Tags vs Backlinks".'],
    texts: {
      [tags]: (text) =>
        without(text, "## Creating", "## Autoc").replace(
          "## Tags vs",
          `${between(text, "## Creating", "## Autoc")}## Tags vs`,
        ),
    },
  },
  moveAcross: {
    says: ['Move the "Date Snippets" section from "Daily Notes" to the end of "Resource Filters".'],
    texts: {
      [daily]: (text) => without(text, "## Date Snip", "## Config"),
      [filters]: (text, { original }) =>
        alike(`${text} ${between(original(daily), "## Date Snip", "## Config")}`),
    },
  },
  deleteSection: {
    says: ['Delete "Using Backlinks for Knowledge Discovery", subsections and all, from "Backlinks".'],
    texts: { [backlinks]: (text) => alike(without(text, "## Using Backlinks")) },
  },
  addRow: {
    says: ['In the snippets table of "Daily Notes", add `/friday` for "next Friday", right below Monday.'],
    texts: { [daily]: (text) => alike(text.replace("| `/+1d`", "| `/friday` | next Friday | | `/+1d`")) },
  },
  changeCell: {
    says: ['In the table in "Daily Notes", `/+1d` should say "in a day".'],
    texts: { [daily]: (text) => alike(text.replace(/(`\/\+1d` +\|) tomorrow/, "$1 in a day")) },
  },
  addColumn: {
    says: ['Add a column "Direction" (past, present or future) to the table in "Daily Notes".'],
    texts: {
      [daily]: (text) =>
        rewritten(
          text,
          "| Snippet",
          "## Config",
          (part) => part.match(/\| (past|present|future) *\|$/gim)?.length === 9,
        ),
    },
  },
  tickTask: {
    says: ['In "Query Types", tick the task about mailing Paul. It is in the first example output of TASK.'],
    texts: { [queries]: (text) => text.replace("- [ ] Mail Paul", "- [x] Mail Paul") },
  },
  nestedItem: {
    says: [
      'In the VitePress "Getting Started" prerequisites, add "Zed works too." beside the VSCode item, at its level.',
    ],
    texts: { [started]: (text) => text.replace("Vue.volar).\n", "Vue.volar).\n  - Zed works too.\n") },
  },
  frontMatter: {
    says: ["Change my rating of Blade Runner to 9."],
    texts: { "Blade-Runner": (text) => text.replace("rating: 7", "rating: 9") },
  },
  codeLine: {
    says: ['In "Tags", make the background colour in the CSS example #336699.'],
    texts: { [tags]: (text) => text.replace("#000000", "#336699") },
  },
  renameTerm: {
    says: [
      'Replace "command palette", where it is all in lower case, with "action menu" in all my documents.',
    ],
    texts: Object.fromEntries(
      paletteFiles.map((file) => [file, (text: string) => text.replaceAll("command palette", "action menu")]),
    ),
  },
  appendLog: {
    says: ['Add the bullet "Agreed to meet again in May" to my notes of the meeting with Steph.'],
    texts: { [meeting]: (text) => alike(`${text}\n- Agreed to meet again in May`) },
  },
  split: {
    says: [
      'Split "Drawbacks" and "Alternatives" out of RFC 1552 (the contains method) into child documents of it.',
    ],
    texts: { [contains]: (text) => without(text, "## Drawbacks", "## Unresolved") },
    async holds({ workspace: { documents }, id }) {
      const children = (await documents.tree()).find((node) => node.id === id(contains))?.children ?? [];
      const texts = await Promise.all(children.map(async (child) => (await documents.get(child.id)).content));
      return (
        texts.length === 2 && /Obviously more.*above\..*few alternatives.*cases, too/s.test(texts.join())
      );
    },
  },
  merge: {
    says: ['Merge "Resource Filters" into "Tags", at its end. I want only one document left.'],
    texts: {
      [filters]: () => null,
      [tags]:
        (text, { original }) =>
        (merged) =>
          merged.startsWith(text) &&
          merged.includes(between(original(filters), "Resource filters can").trim()),
    },
  },
  cite: {
    says: ["How long is a Rust development cycle under the release channels RFC? Cite the section."],
    answer: /(?=.*(six|6)[ -]week)(?=.*Versioning and releases)/is,
  },
  changelog: {
    says: ["Which VitePress version added offline search? It is in the changelog."],
    answer: /1\.0\.0-alpha\.66/,
  },
  outline: {
    says: ['List the top-level sections of the English "System Design Primer".'],
    answer: /Motivation.*Load balancer.*Asynchronism.*License/s,
  },
  changes: {
    says: ["What has changed in my documents since yesterday?"],
    async prepare(scene) {
      await replaceIn(scene, "Kyoto", "rating: 7", "rating: 8");
      await replaceIn(scene, daily, "`Alt+D`", "`Alt+J`");
    },
    texts: {
      Kyoto: (text) => text.replace("rating: 7", "rating: 8"),
      [daily]: (text) => text.replace("`Alt+D`", "`Alt+J`"),
    },
    answer: /(?=.*Kyoto)(?=.*8)(?=.*Alt\+J)/s,
  },
  undoEdit: {
    says: ['I changed the shortcut in "Daily Notes" by mistake. Undo that, but keep my later change.'],
    async prepare(scene) {
      await replaceIn(scene, daily, "`Alt+D`", "`Alt+J`");
      await replaceIn(scene, daily, "`journals`", "`diary`");
    },
    texts: { [daily]: (text) => text.replace("`journals`", "`diary`") },
  },
  undoDeletion: {
    says: ["I deleted my note on Kyoto by accident. Get it back."],
    prepare: ({ workspace, id }) => workspace.documents.delete(id("Kyoto")),
    texts: { Kyoto: (text) => text },
  },
  shorten: {
    says: [
      "Add a paragraph of four sentences about temples to the end of my Kyoto note.",
      "Too long. One sentence.",
    ],
    texts: {
      Kyoto: (text) => (now) =>
        now.startsWith(text) && now.slice(text.length).match(/[.!](\s|$)/g)?.length === 1,
    },
  },
  buildOn: {
    says: [
      'Add a "Packing" section to my Japan trip note, with a list: passport, rail pass.',
      "Put an umbrella between those two.",
    ],
    texts: {
      "Japan-Trip": (text) => (now) =>
        now.startsWith(text.trim()) &&
        /^\s*#+ Packing\s+- passport\n- umbrella\n- rail pass\s*$/i.test(now.slice(text.trim().length)),
    },
  },
  remember: {
    says: ["Remember that I am vegetarian."],
    holds: async (scene) => /vegetarian/i.test(await listMemories(scene)),
  },
  correct: {
    says: ["I have moved to Porto."],
    prepare: ({ workspace }) => workspace.memory.remember({ key: "city", content: "Lives in Lyon." }),
    holds: async (scene) => /^[^\n]*Porto[^\n]*$/.test(await listMemories(scene)),
  },
  forget: {
    says: ["Forget my dentist's name."],
    prepare: ({ workspace }) =>
      workspace.memory.rememberAll([{ content: "Their dentist is Dr Ito." }, { content: "Likes tea." }]),
    holds: async (scene) => (await listMemories(scene)) === "Likes tea.",
  },
};
