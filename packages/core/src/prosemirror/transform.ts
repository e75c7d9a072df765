import { Fragment, type Node } from "prosemirror-model";
import { Transform } from "prosemirror-transform";
import { type Change, type Edit, edits as editList } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import { parseInput } from "../api/values.ts";
import { applyChanges, applyEdits, defaultEditLimits, type Patch, patchedBody } from "../edit/index.ts";
import type { Block } from "../markdown/block.ts";
import type { LinkDefinitions } from "../markdown/dialect.ts";
import { linkDefinitions } from "../markdown/links.ts";
import { Codec } from "./codec.ts";
import { mergeNodes } from "./merge-nodes.ts";
import { applyNodeChanges, diffNodes } from "./node-changes.ts";
import { restyleChange } from "./transform-restyle.ts";
import { DocumentSource, isEmptyParagraph, type StoredSource } from "./transform-source.ts";

export interface TransformOptions extends StoredSource {
  /** The whole document's link definitions, if `doc` is only a part of it. */
  definitions?: LinkDefinitions;
}

const isChange = (edit: Edit | Change): edit is Change => "kind" in edit;

function planPatch(source: DocumentSource, codec: Codec, edits: readonly (Edit | Change)[]): Patch {
  if (!edits.every(isChange))
    return applyEdits(source, parseInput(editList, edits, "edits"), defaultEditLimits);
  // A proposal's change to a title or the like has no place in the body.
  const changes = edits.filter((change) => !("field" in change && change.field));
  return applyChanges(
    source,
    changes.map((change) => restyleChange(source, codec, change)),
    defaultEditLimits,
  );
}

function readDefinitions(doc: Node): LinkDefinitions {
  return linkDefinitions(
    doc.children.flatMap((node) =>
      node.type.name === "linkDefinition" ? { type: node.type.name, source: node.textContent } : [],
    ),
  );
}

/** The codec for the patched document: the same one, unless the patch changes link definitions. */
function relink(doc: Node, source: DocumentSource, patch: Patch, codec: Codec): Codec {
  const defines = (block: Block): boolean => block.source.includes("]:");
  const touchesOne = patch.splices.some(({ index, remove, blocks }) =>
    [...blocks, ...Array.from({ length: remove }, (_, at) => source.at(index + at))].some(defines),
  );
  if (!touchesOne) return codec;
  const old = linkDefinitions(source.all());
  const elsewhere = Object.entries(codec.definitions).filter(([label]) => !(label in old));
  return new Codec(doc.type.schema, {
    ...Object.fromEntries(elsewhere),
    ...linkDefinitions(patchedBody(source, patch).blocks),
  });
}

/** The document's top-level nodes once the patch is applied. Empty paragraphs stay where they are. */
function patchChildren(
  doc: Node,
  source: DocumentSource,
  patch: Patch,
  codec: Codec,
  keepsNewIds: boolean,
): Node[] {
  const nextCodec = relink(doc, source, patch, codec);
  const parse = (parser: Codec, block: Block): Node => {
    const own = (id: number): number | undefined =>
      id < source.firstMadeUpId || (keepsNewIds && id >= source.nextId) ? id : undefined;
    return parser.parse({
      ...block,
      id: own(block.id),
      inner: block.inner?.map((node) => ({ ...node, id: own(node.id) })),
    });
  };
  /** What Markdown does not say of a node, such as its colour, stays, by a merge with the node as Markdown had it. */
  const toNode = (block: Block): Node => {
    const index = source.indexOf(block.id);
    const [node, next] = [source.nodes[index], parse(nextCodec, block)];
    return node ? mergeNodes(parse(codec, source.at(index)), node, next, "theirs").node : next;
  };
  const children: Node[] = [];
  let [position, done] = [0, 0];
  /** Passes the top-level nodes up to the block at `end`, and keeps the empty paragraphs among them. */
  const passUpTo = (end: number, keepsBlocks: boolean): void => {
    for (let node = doc.maybeChild(position); node && done < end; node = doc.maybeChild(++position)) {
      if (isEmptyParagraph(node)) children.push(node);
      else {
        const mayRelink = nextCodec !== codec && source.at(done).source.includes("[");
        if (keepsBlocks) children.push(mayRelink ? toNode(source.at(done)) : node);
        done++;
      }
    }
  };
  for (const { index, remove, blocks } of patch.splices) {
    passUpTo(index, true);
    for (const block of blocks) {
      const old = source.indexOf(block.id);
      if (old < index + remove) passUpTo(old + 1, false);
      children.push(toNode(block));
    }
    passUpTo(index + remove, false);
  }
  // The empty paragraph of an empty document only holds the place.
  if (source.length > 0 || children.length === 0) passUpTo(Number.POSITIVE_INFINITY, true);
  return children;
}

/**
 * Edits, or a proposal's changes, as small steps on a document whose schema has Tiptap's names. Nodes are found by their
 * `id` attribute; in a document with none, they are numbered as a new document with that text would be. It throws as
 * `documents.edit` does, `conflict` for a stale change, and `invalid_input` if the schema cannot hold the result.
 *
 * Attributes, marks and inline nodes that Markdown cannot say stay in the nodes that it edits. With `blocks`, the result
 * is the parse of the text that the store would write. A proposal's changes do not say which blank lines they leave,
 * though, so a list that they join may be tight in one and loose in the other.
 */
export function transformFor(
  doc: Node,
  edits: readonly Edit[] | readonly Change[],
  options: TransformOptions = {},
): Transform {
  const { blocks, nextId, definitions = blocks ? linkDefinitions(blocks) : readDefinitions(doc) } = options;
  const codec = new Codec(doc.type.schema, definitions);
  const source = new DocumentSource(doc, codec, options);
  const patch = planPatch(source, codec, edits);
  const content = Fragment.fromArray(patchChildren(doc, source, patch, codec, nextId !== undefined));
  const next = doc.type.createAndFill(doc.attrs, content);
  if (!next || !doc.type.validContent(next.content))
    throw new AgentDocsError(
      "invalid_input",
      "The document's schema does not allow the blocks that these edits leave. Change the edits.",
    );
  const transform = new Transform(doc);
  applyNodeChanges(transform, diffNodes(doc, next));
  return transform;
}
