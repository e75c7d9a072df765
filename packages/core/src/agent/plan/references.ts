// A reference link such as `[text][label]`, or a footnote, needs its definition in the same document.
// Text that moves to another document therefore takes a copy of those that it uses.
import type { DocumentNode } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import { dialect } from "../../markdown/dialect.ts";
import type { ToolContext } from "../definition.ts";

/** The source of each definition, by its normalised label. */
export type LabelSources = Map<string, string>;

const bracketed = String.raw`\[((?:\\.|[^[\]\\]){1,999})\]`;
const opener = new RegExp(`^ {0,3}${bracketed}:`);
const beforeOpener = new RegExp(`^(?= {0,3}${bracketed.replace("(", "(?:")}:)`, "m");
/** A label in brackets, and what hides one: an escape or a code span. */
const labelOrHidden = new RegExp(String.raw`\\.|\`[^\`\n]*\`|${bracketed}(?!\()`, "g");

const normalize = (label: string): string => dialect().utils.normalizeReference(label);

function isDefinition({ type }: DocumentNode): boolean {
  return type === "linkDefinition" || type === "footnoteDefinition";
}

/** The first of a label wins. */
export function listDefinitions(nodes: readonly DocumentNode[]): LabelSources {
  const found: LabelSources = new Map();
  for (const { type, markdown } of nodes.filter(isDefinition)) {
    for (const source of type === "linkDefinition" ? markdown.split(beforeOpener) : [markdown]) {
      const label = normalize(opener.exec(source)?.[1] ?? "");
      if (label && !found.has(label)) found.set(label, source.trim());
    }
  }
  return found;
}

/** The definitions that the nodes' text uses, by itself or through a footnote. */
function findUsed(nodes: readonly DocumentNode[], definitions: LabelSources): LabelSources {
  const used: LabelSources = new Map();
  const texts = nodes
    .filter((node) => !isDefinition(node) && node.type !== "codeBlock")
    .map(({ markdown }) => markdown);
  for (const text of texts) {
    for (const [, written = ""] of text.matchAll(labelOrHidden)) {
      const label = normalize(written);
      const source = definitions.get(label);
      if (source === undefined || used.has(label)) continue;
      used.set(label, source);
      texts.push(source);
    }
  }
  return used;
}

function omit(definitions: LabelSources, others: LabelSources): LabelSources {
  return new Map([...definitions].filter(([label]) => !others.has(label)));
}

export function joinDefinitions(definitions: LabelSources): string {
  return [...definitions.values()].join("\n\n");
}

interface DividedDefinitions {
  /** Those that the leaving nodes use and do not hold. */
  copied: LabelSources;
  /** Those that the leaving nodes hold and the rest of the document still uses. */
  kept: LabelSources;
}

export async function divideDefinitions(
  docId: string,
  leaving: readonly DocumentNode[],
  { workspace }: ToolContext,
): Promise<DividedDefinitions> {
  const mayLink = leaving.some(({ markdown }) => markdown.includes("["));
  const nodes = mayLink ? (await workspace.documents.read(docId)).nodes : [];
  const ids = new Set(leaving.map(({ id }) => id));
  const staying = nodes.filter(({ id }) => !ids.has(id));
  const [all, held] = [listDefinitions(nodes), listDefinitions(leaving)];
  return {
    copied: omit(findUsed(leaving, all), held),
    kept: omit(findUsed(staying, all), listDefinitions(staying)),
  };
}

/** Those of `copied` that a document lacks. Throws if it gives another meaning to any of them, or of those that the text `held`. */
export async function fitDefinitions(
  docId: string,
  held: LabelSources,
  copied: LabelSources,
  { workspace }: ToolContext,
): Promise<LabelSources> {
  if (held.size + copied.size === 0) return copied;
  const own = listDefinitions((await workspace.documents.read(docId)).nodes);
  const meaning = (source: string): string => source.replace(opener, "").trim().replace(/\s+/g, " ");
  const clash = [...held, ...copied].find(
    ([label, source]) => meaning(own.get(label) ?? source) !== meaning(source),
  );
  if (!clash) return omit(copied, own);
  throw new AgentDocsError(
    "invalid_input",
    `Nothing changed: the two documents define [${opener.exec(clash[1])?.[1]}] differently, so a link would lead elsewhere. Rename that label in one of them first.`,
  );
}
