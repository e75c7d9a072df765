import {
  type AttributeSpec,
  type Attrs,
  type Mark,
  type MarkSpec,
  type Node,
  type NodeSpec,
  Schema,
} from "prosemirror-model";
import { opaqueBlockTypes } from "../markdown/block.ts";

type Attributes = Record<string, AttributeSpec>;

const none: AttributeSpec = { default: null };
const id: Attributes = { id: none };
const list: Attributes = { ...id, tight: { default: true } };
/**
 * Marks are a set, but HTML nests. Where the usual order would nest them wrongly (`**_a_**`, `*a *b* c*`), `levels`
 * lists the places that the mark takes among the open ones, with 0 outermost. `apart` is true on a mark that
 * directly follows its like, and is not one with it (`[a](url)[b](url)`).
 */
const nesting: Attributes = { levels: none, apart: none };

/** What Markdown needs on Tiptap's nodes and marks, beyond the attributes that Tiptap gives them. */
export const addedAttributes = {
  paragraph: id,
  heading: id,
  blockquote: id,
  horizontalRule: id,
  /** `meta` is the info string after the language. `blank` tells one empty line from no lines. */
  codeBlock: { ...id, meta: none, blank: none },
  bulletList: list,
  orderedList: list,
  taskList: list,
  /** `checked` is a boolean for a task in a numbered list, or among items that are not tasks. */
  listItem: { ...id, checked: none },
  taskItem: id,
  table: id,
  tableRow: id,
  /** `bare` is true for an address that is written with no brackets around it. */
  link: { ...nesting, bare: none },
  italic: nesting,
  bold: nesting,
  strike: nesting,
  underline: nesting,
} satisfies Record<string, Attributes>;

function sourceBlock(type: string): NodeSpec {
  return {
    group: "block",
    content: "text*",
    marks: "",
    code: true,
    defining: true,
    // Joined to a paragraph, its last line would no longer close it.
    isolating: true,
    // True where no blank line parts it from its neighbour: a renderer that lacks its syntax sees one paragraph there.
    attrs: { ...id, touchesPrevious: none, touchesNext: none },
    parseDOM: [
      { tag: `pre.agent-docs-source[data-type="${type}"]`, preserveWhitespace: "full", priority: 60 },
    ],
    toDOM: () => ["pre", { class: "agent-docs-source", "data-type": type }, 0],
  };
}

function sourceInline(type: string): NodeSpec {
  return {
    group: "inline",
    inline: true,
    atom: true,
    attrs: { source: { default: "", validate: "string" } },
    leafText: (node) => node.attrs.source,
    parseDOM: [
      {
        tag: `span.agent-docs-source[data-type="${type}"]`,
        getAttrs: (dom) => ({ source: dom.textContent }),
      },
    ],
    toDOM: (node) => ["span", { class: "agent-docs-source", "data-type": type }, String(node.attrs.source)],
  };
}

export const opaqueInlineTypes = ["htmlInline", "mathInline", "footnoteReference", "wikilink", "rawInline"];

/**
 * The nodes that Tiptap lacks. An opaque block's text is its source, and an opaque inline has it as `source`; both
 * are shown as text. `rawBlock` and `rawInline` hold any other Markdown that a schema has no room for.
 */
export const addedNodes: Record<string, NodeSpec> = {
  ...Object.fromEntries([...opaqueBlockTypes, "rawBlock"].map((type) => [type, sourceBlock(type)])),
  ...Object.fromEntries(opaqueInlineTypes.map((type) => [type, sourceInline(type)])),
  /** Parsing gives a line feed in the text. A live editor swaps it for this, as typing would make it a hard break. */
  softBreak: {
    group: "inline",
    inline: true,
    selectable: false,
    leafText: () => "\n",
    parseDOM: [{ tag: "span[data-soft-break]" }],
    toDOM: () => ["span", { "data-soft-break": "" }, " "],
  },
};

/** The address, unless following it could run a script. */
function safeAddress(address: unknown): string | null {
  const compact = String(address).replace(/[\s\p{Cc}]/gu, "");
  return /^(?:javascript:|vbscript:|file:|data:(?!image\/(?:gif|png|jpeg|webp);))/i.test(compact)
    ? null
    : String(address);
}

function element(tag: string): Pick<NodeSpec & MarkSpec, "parseDOM"> & { toDOM: () => [string, 0] } {
  return { parseDOM: [{ tag }], toDOM: () => [tag, 0] };
}

function item(attrs: Attributes): NodeSpec {
  return {
    content: "paragraph block*",
    defining: true,
    attrs,
    toDOM: ({ attrs: { checked } }) => ["li", { "data-checked": checked }, 0],
  };
}

function cell(tag: string, tableRole: string): NodeSpec {
  return {
    content: "block+",
    isolating: true,
    tableRole,
    attrs: { colspan: { default: 1 }, rowspan: { default: 1 }, colwidth: none, align: none },
    parseDOM: [{ tag, getAttrs: (dom) => ({ align: dom.getAttribute("align") }) }],
    toDOM: ({ attrs: { align } }) => [tag, { align }, 0],
  };
}

const readChecked = (dom: HTMLElement): { checked: boolean | null } => ({
  checked: dom.dataset.checked === undefined ? null : dom.dataset.checked === "true",
});

const nodes: Record<string, NodeSpec> = {
  doc: { content: "block+" },
  paragraph: { group: "block", content: "inline*", attrs: id, ...element("p") },
  text: { group: "inline" },
  heading: {
    group: "block",
    content: "inline*",
    defining: true,
    attrs: { ...id, level: { default: 1, validate: "number" } },
    parseDOM: [1, 2, 3, 4, 5, 6].map((level) => ({ tag: `h${level}`, attrs: { level } })),
    toDOM: (node) => [`h${node.attrs.level}`, 0],
  },
  blockquote: { group: "block", content: "block+", defining: true, attrs: id, ...element("blockquote") },
  horizontalRule: { group: "block", attrs: id, parseDOM: [{ tag: "hr" }], toDOM: () => ["hr"] },
  codeBlock: {
    group: "block",
    content: "text*",
    marks: "",
    code: true,
    defining: true,
    attrs: { ...addedAttributes.codeBlock, language: none },
    parseDOM: [
      { tag: "pre", preserveWhitespace: "full", getAttrs: (dom) => ({ language: dom.dataset.language }) },
    ],
    toDOM: (node) => ["pre", { "data-language": node.attrs.language }, ["code", 0]],
  },
  bulletList: { group: "block list", content: "listItem+", attrs: list, ...element("ul") },
  orderedList: {
    group: "block list",
    content: "listItem+",
    attrs: { ...list, start: { default: 1, validate: "number" }, type: none },
    parseDOM: [{ tag: "ol", getAttrs: (dom) => ({ start: (dom as HTMLOListElement).start }) }],
    toDOM: ({ attrs: { start } }) => ["ol", { start: start === 1 ? null : start }, 0],
  },
  taskList: {
    group: "block list",
    content: "taskItem+",
    attrs: list,
    parseDOM: [{ tag: 'ul[data-type="taskList"]', priority: 60 }],
    toDOM: () => ["ul", { "data-type": "taskList" }, 0],
  },
  listItem: { ...item(addedAttributes.listItem), parseDOM: [{ tag: "li", getAttrs: readChecked }] },
  taskItem: {
    ...item({ ...id, checked: { default: false } }),
    parseDOM: [{ tag: 'ul[data-type="taskList"] > li', priority: 60, getAttrs: readChecked }],
  },
  table: {
    group: "block",
    content: "tableRow+",
    isolating: true,
    tableRole: "table",
    attrs: id,
    parseDOM: [{ tag: "table" }],
    toDOM: () => ["table", ["tbody", 0]],
  },
  tableRow: { content: "(tableCell | tableHeader)*", tableRole: "row", attrs: id, ...element("tr") },
  tableCell: cell("td", "cell"),
  tableHeader: cell("th", "header_cell"),
  image: {
    group: "inline",
    inline: true,
    draggable: true,
    attrs: { src: none, alt: none, title: none, width: none, height: none },
    parseDOM: [
      {
        tag: "img[src]",
        getAttrs: (dom) => ({
          src: dom.getAttribute("src"),
          alt: dom.getAttribute("alt"),
          title: dom.title || null,
        }),
      },
    ],
    toDOM: ({ attrs: { src, alt, title } }) => ["img", { src: safeAddress(src), alt, title }],
  },
  hardBreak: {
    group: "inline",
    inline: true,
    selectable: false,
    linebreakReplacement: true,
    parseDOM: [{ tag: "br" }],
    toDOM: () => ["br"],
  },
  ...addedNodes,
};

/** In the order in which marks that cover the same text nest, outermost first. */
const marks: Record<string, MarkSpec> = {
  link: {
    inclusive: false,
    attrs: { ...addedAttributes.link, href: none, title: none, target: none, rel: none, class: none },
    parseDOM: [
      { tag: "a[href]", getAttrs: (dom) => ({ href: dom.getAttribute("href"), title: dom.title || null }) },
    ],
    toDOM: ({ attrs: { href, title } }) => [
      "a",
      { href: safeAddress(href), title, rel: "noopener noreferrer nofollow" },
      0,
    ],
  },
  italic: { attrs: nesting, ...element("em"), parseDOM: [{ tag: "em, i" }] },
  bold: { attrs: nesting, ...element("strong"), parseDOM: [{ tag: "strong, b" }] },
  strike: { attrs: nesting, ...element("s"), parseDOM: [{ tag: "s, del" }] },
  underline: { attrs: nesting, ...element("u") },
  code: { code: true, ...element("code") },
};

export const markOrder: readonly string[] = Object.keys(marks);

/**
 * Tiptap's names and attributes, with the additions above. Unlike Tiptap's, its `code` mark may be bold or a link, a task
 * may hold any block, and an image is inline. Paired `<strong>`, `<em>`, `<s>` and `<u>` tags are read as marks.
 */
export const schema: Schema = new Schema({ nodes, marks });

/** The attributes without the nulls, so that an editor's own defaults apply. */
export const dropNulls = ({ attrs }: Node | Mark): Attrs =>
  Object.fromEntries(Object.entries(attrs).filter(([, value]) => value !== null));
