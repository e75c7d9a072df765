import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { applyEdits, createReader, patchedBody } from "../../src/edit/index.ts";
import { checkChanges, checkContent, open, options, textOf } from "./laws.ts";
import {
  checkStep,
  editsOf,
  longDocument,
  randomDocument,
  randomStep,
  refusals,
  unlessRefused,
} from "./random-edits.ts";

const steps = fc.array(randomStep, { minLength: 1, maxLength: 4 });

describe("the laws", () => {
  it.each([
    ["random documents", randomDocument, 400],
    ["long lists and tables", longDocument, 150],
  ])("hold for %s and sequences of edits", async (_name, documents, runs) => {
    const counts = { applied: 0, refused: 0 };
    await fc.assert(
      fc.property(documents, steps, (markdown, sequence) => {
        let body = open(markdown);
        for (const step of sequence) {
          const edited = checkStep(body, step);
          counts[edited ? "applied" : "refused"]++;
          body = edited ?? body;
        }
      }),
      { seed: 1, numRuns: runs * Number(process.env.RUNS ?? 1) },
    );
    expect(counts.applied).toBeGreaterThan(2 * counts.refused);
  });

  it("hold for any part of a new body", () =>
    fc.assert(
      fc.property(randomDocument, randomDocument, fc.nat(), (before, after, chosen) => {
        const old = open(before);
        checkChanges(
          old,
          checkContent(old, after).changes.filter((_change, index) => (chosen >> index) & 1),
        );
      }),
      { seed: 1, numRuns: 400 },
    ));

  it("hold through a workspace, where a revert restores the bytes of every version", async () => {
    const docs = createAgentDocs({ storage: inMemoryStorage() });
    const { documents, history } = docs.workspace("ada");
    await fc.assert(
      fc.property(randomDocument, steps, async (content, sequence) => {
        const { id } = await documents.create({ title: "Sample", content });
        const versions = new Map([[1, content]]);
        let body = open(content);
        for (const step of sequence) {
          const edits = editsOf(body, step);
          const patch = unlessRefused(refusals, () => applyEdits(createReader(body), edits, options));
          if (!patch) continue;
          const { version } = await documents.edit(id, edits);
          body = patchedBody(createReader(body), patch);
          expect((await documents.blocks(id)).blocks).toEqual(body.blocks);
          versions.set(version, textOf(body));
        }
        for (const [version, text] of versions) {
          await history.revert(id, version);
          expect((await documents.get(id)).content).toBe(text);
        }
      }),
      { seed: 2, numRuns: 100 },
    );
    await docs.close();
  });
});
