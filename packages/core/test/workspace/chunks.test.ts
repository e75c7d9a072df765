import { createAgentDocs, type Edit, inMemoryStorage } from "@agent-docs/core";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { applyEdits, createReader } from "../../src/edit/index.ts";
import type { Body } from "../../src/markdown/block.ts";
import { splitMarkdown } from "../../src/markdown/split.ts";
import { paragraphs } from "./harness.ts";

const options = { maxDepth: 100 };

function editWhole(body: Body, edits: Edit[]): Body {
  const { lead, nextId, splices } = applyEdits(createReader(body), edits, options);
  const blocks = splices.reduceRight(
    (all, splice) => all.toSpliced(splice.index, splice.remove, ...splice.blocks),
    body.blocks,
  );
  return { lead, nextId, blocks };
}

const step = fc.record({
  at: fc.nat(),
  remove: fc.constantFrom(0, 1, 2, 45, 400),
  content: fc.constantFrom("", "短 😀", "- a\n- b", "x".repeat(13_000), paragraphs(70)),
});

it("a body in chunks takes any edits as a whole one does, and keeps every version", () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom("", "\ufeff\n"),
      fc.nat(200),
      fc.array(step, { maxLength: 12 }),
      async (lead, size, steps) => {
        const storage = inMemoryStorage();
        const { documents, history } = createAgentDocs({ storage }).workspace("u");
        const content = lead + paragraphs(size);
        await documents.create({ id: "d", title: "T", content });
        const texts = new Map([[1, content]]);
        let body = splitMarkdown(content, options);
        for (const { at, remove, content } of steps) {
          const start = at % 3 === 0 ? 0 : at % (body.blocks.length || 1);
          const edits: Edit[] = body.blocks
            .slice(start, start + remove)
            .map(({ id }) => ({ op: "delete", ref: id }));
          if (content)
            edits.push({ op: "insertAfter", ref: body.blocks.at(start - 1)?.id ?? "@end", content });
          if (edits.length === 0) continue;
          const earlier = await documents.blocks("d");
          body = editWhole(body, edits);
          const { version } = await documents.edit("d", edits);
          expect(await documents.blocks("d")).toEqual({ version, lead: body.lead, blocks: body.blocks });
          const { runs } = await documents.blocksSince("d", earlier.version);
          const kept = ({ firstId, count }) =>
            earlier.blocks.slice(earlier.blocks.findIndex(({ id }) => id === firstId)).slice(0, count);
          expect(runs.flatMap((run) => (Array.isArray(run) ? run : kept(run)))).toEqual(body.blocks);
          const text = body.lead + body.blocks.map((block) => block.source + block.gap).join("");
          expect((await documents.get("d")).content).toBe(text);
          const { results } = await storage.read("u", [{ table: "documents", keys: [["d"]] }]);
          expect(results[0][0].size).toBe(Buffer.byteLength(text));
          texts.set(version, text);
        }
        for (const [version, text] of texts) expect((await history.get("d", version)).content).toBe(text);
      },
    ),
    { seed: 7, numRuns: 60 },
  ));

it("an edit of a long document reads and writes only the chunks near it", async () => {
  const storage = inMemoryStorage();
  const seen = { read: 0, written: 0 };
  const { documents } = createAgentDocs({
    storage: {
      ...storage,
      async read(...args) {
        const result = await storage.read(...args);
        seen.read += JSON.stringify(result).length;
        return result;
      },
      commit(...args) {
        seen.written += JSON.stringify(args).length;
        return storage.commit(...args);
      },
    },
  }).workspace("u");
  await documents.create({ id: "d", title: "T", content: paragraphs(5000) });
  Object.assign(seen, { read: 0, written: 0 });
  await documents.edit("d", [{ op: "update", ref: 2500, content: "new" }]);
  expect(seen.read).toBeLessThan(45_000);
  expect(seen.written).toBeLessThan(20_000);
});
