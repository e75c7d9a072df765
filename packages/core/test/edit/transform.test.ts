import * as fc from "fast-check";
import { type Node, Schema } from "prosemirror-model";
import { Transform } from "prosemirror-transform";
import { describe, expect, it } from "vitest";
import type { Edit } from "../../src/api/edits.ts";
import { AgentDocsError } from "../../src/api/errors.ts";
import { applyEdits, compileEdits, createReader, patchedBody, publicChange } from "../../src/edit/index.ts";
import type { Body } from "../../src/markdown/block.ts";
import { linkDefinitions } from "../../src/markdown/links.ts";
import { Codec, fromProseMirrorJSON, schema } from "../../src/prosemirror/index.ts";
import { transformFor } from "../../src/prosemirror/transform.ts";
import { failureOf, insertAfter, moveAfter, remove, replaceText, update, withRefs } from "./check-edit.ts";
import { open, options } from "./laws.ts";
import { editsOf, randomDocument, randomStep } from "./random-edits.ts";

function parse({ blocks }: Body): Node {
  const codec = new Codec(schema, linkDefinitions(blocks));
  return schema.topNodeType.createAndFill(
    null,
    blocks.map((block) => codec.parse(block)),
  ) as Node;
}
const splice = (body: Body, edits: Edit[]) =>
  patchedBody(createReader(body), applyEdits(createReader(body), edits, options));
const propose = (body: Body, edits: Edit[]) =>
  compileEdits(createReader(body), edits, options).changes.map(publicChange);
const withoutIds = (doc: Node) =>
  JSON.parse(JSON.stringify(doc, (key, value) => (key === "id" ? undefined : value)));
const markdown = (doc: Node) => fromProseMirrorJSON(doc.toJSON());

function checkSteps({ before, doc, docs, steps }: Transform) {
  doc.check();
  const undo = new Transform(doc);
  for (const [index, step] of [...steps.entries()].reverse()) undo.step(step.invert(docs[index] as Node));
  expect(undo.doc.eq(before)).toBe(true);
}

describe("transformFor", () => {
  it("gives the parse of the spliced source for every kind of edit, in steps that invert", async () => {
    const kinds = new Set<string>();
    await fc.assert(
      fc.property(randomDocument, randomStep, (text, step) => {
        const body = open(text);
        const edits = editsOf(body, step);
        let next: Body;
        try {
          next = splice(body, edits);
        } catch (error) {
          if (!(error instanceof AgentDocsError)) throw error;
          expect(failureOf(() => transformFor(parse(body), edits, body))).toMatchObject({ code: error.code });
          return;
        }
        for (const { op } of edits) kinds.add(op);
        // A public change does not say which blank lines it leaves, and those can make a list loose.
        const { changes } = compileEdits(createReader(body), edits, options);
        const [doc, expected] = [parse(body), parse(next)];
        const direct = transformFor(doc, edits, body);
        expect(direct.doc.toJSON()).toEqual(expected.toJSON());
        checkSteps(direct);
        if (changes.some(({ gaps }) => gaps)) return;
        const proposed = transformFor(doc, changes.map(publicChange), body);
        expect(withoutIds(proposed.doc)).toEqual(withoutIds(expected));
        checkSteps(proposed);
      }),
      { seed: 1, numRuns: 300 * Number(process.env.RUNS ?? 1) },
    );
    expect(kinds.size).toBe(7);
  });

  const styled =
    "Title\n=====\n\nDue __next__ week, _really_.\n\n*   one\n    *   two _2_\n        *   three\n    *   four\n*   five\n\n> 1) a\n>    b\n> 1) c\n\na|b\n-|-\n_1_|2\n3|4\n";
  it.each<Edit>([
    replaceText("week", "month"),
    replaceText("two", "deux"),
    replaceText("   b", "   z"),
    update("_1_|2", "_1_|5"),
    update("*   four", "        *   four"),
    insertAfter("*   four", "x\n\ny"),
    insertAfter("*   four", "        *   x"),
    insertAfter("3|4", "5|6"),
    insertAfter("Due", "+ new"),
    remove("*   two"),
    remove("1) c"),
    moveAfter("*   two", "*   five"),
    { ...remove("Title"), section: true } as Edit,
  ])("applies a change with no source at hand: %j", (edit) => {
    const body = open(styled);
    const edits = withRefs(body, edit);
    const transform = transformFor(parse(body), propose(body, edits));
    expect(markdown(transform.doc)).toBe(markdown(parse(splice(body, edits))));
    checkSteps(transform);
  });

  it("changes only the words, beside typing, unless they were typed over", () => {
    const body = open("Meet on _Monday_ at 3\n");
    const changes = propose(body, [replaceText("Monday", "Friday")]);
    for (const known of [{}, body]) {
      const typed = new Transform(parse(body)).insert(1, schema.text("We ")).doc;
      const { doc, steps } = transformFor(typed, changes, known);
      expect([markdown(doc), steps.map((step) => step.toJSON())]).toMatchObject([
        "We Meet on *Friday* at 3\n",
        [{ from: 12, to: 18 }],
      ]);
      const typedOver = new Transform(parse(body)).delete(9, 12).doc;
      expect(failureOf(() => transformFor(typedOver, changes, known))).toMatchObject({ code: "conflict" });
    }
  });

  describe("on a host's own document", () => {
    const own = new Schema({
      nodes: {
        doc: { content: "block+" },
        paragraph: { group: "block", content: "inline*", attrs: { align: { default: null } } },
        mention: { group: "inline", inline: true },
        text: { group: "inline" },
      },
      marks: { bold: {}, colour: {} },
    });
    const paragraph = (...content: Node[]) => own.node("paragraph", { align: "right" }, content);
    const [red, mention] = [own.text("red", [own.mark("colour")]), own.node("mention")];
    const doc = own.node("doc", null, [
      paragraph(red, own.text(" on Monday for "), mention),
      paragraph(),
      paragraph(own.text("End")),
    ]);

    it("keeps what Markdown cannot say, and numbers nodes that have no ids", () => {
      const transform = transformFor(doc, [replaceText("Monday", "Friday"), insertAfter("2", "**New**")]);
      expect(transform.doc.toJSON()).toEqual(
        own
          .node("doc", null, [
            paragraph(red, own.text(" on Friday for "), mention),
            paragraph(),
            paragraph(own.text("End")),
            own.node("paragraph", null, own.text("New", [own.mark("bold")])),
          ])
          .toJSON(),
      );
      checkSteps(transform);
    });

    it("refuses what its schema cannot hold, and edits that are malformed", () => {
      expect(failureOf(() => transformFor(doc, [insertAfter("@end", "# Heading")]))).toMatchObject({
        code: "invalid_input",
        message: expect.stringMatching(/heading/),
      });
      expect(
        failureOf(() => transformFor(doc, [{ op: "rewrite", ref: 1, content: "x" } as never])),
      ).toMatchObject({ code: "invalid_input" });
    });
  });
});
