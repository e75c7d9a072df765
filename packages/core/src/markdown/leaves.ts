import type { Token } from "markdown-it";
import { dialect, type Environment } from "./dialect.ts";
import { withLineFeeds } from "./split.ts";
import { maxUnwrapping, unwrap } from "./text.ts";

/** A stretch of source that holds no other block. It starts after the markers of the quotes and items around it. */
export interface Leaf {
  /** `text` is a paragraph's or a heading's inline Markdown. `code` is code or a formula, with its fences. */
  kind: "text" | "row" | "code" | "definitions";
  start: number;
  end: number;
}

const leafKinds: Record<string, Leaf["kind"]> = {
  inline: "text",
  fence: "code",
  code_block: "code",
  mathBlock: "code",
  linkDefinition: "definitions",
};

/** The leaves of some whole lines of Markdown, in order, those within callouts and other opaque blocks included. */
export function findLeaves(source: string): Leaf[] {
  const starts = [0, ...Array.from(source.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
  const readLine = (line: number): string => source.slice(starts[line], starts[line + 1]).trimEnd();
  const leaves: Leaf[] = [];
  /** `content` is what the parser made of the lines, which tells where the markers around it end. */
  const add = (kind: Leaf["kind"], first: number, last: number, content: string): void => {
    const head = content.split("\n", 1)[0]?.trim() ?? "";
    const at = readLine(first).lastIndexOf(head);
    const start = (starts[first] as number) + Math.max(at, 0);
    const isOneLine = first === last && kind === "text" && at >= 0;
    leaves.push({
      kind,
      start,
      end: isOneLine ? start + head.length : (starts[last] as number) + readLine(last).length,
    });
  };
  const read = (markdown: string, top: number, unwrapped: number): void => {
    const tokens: Token[] = [];
    const onTableRow = (line: number): void =>
      add("row", top + line, top + line, readLine(top + line).replace(/^[\s>]*/, ""));
    dialect().block.parse(markdown, dialect(), { onTableRow } satisfies Environment, tokens);
    for (const { type, map, content, markup, info } of tokens) {
      const [kind, inside] = [leafKinds[type], unwrap[type]];
      if (!map) continue;
      if (kind) add(kind, top + map[0], top + map[1] - 1, type === "fence" ? markup + info : content);
      else if (inside && unwrapped < maxUnwrapping) read(inside(content), top + map[0], unwrapped + 1);
    }
  };
  read(withLineFeeds(source), 0, 0);
  return leaves.sort((one, other) => one.start - other.start);
}
