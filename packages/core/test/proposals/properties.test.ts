import { AgentDocsError } from "@agent-docs/core";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { withDocuments } from "./support.ts";

const blocks = [
  "# Title",
  "plain words here",
  "- one\n- two\n  - deep",
  "1. wash\n2. dry",
  "| a | b |\n| - | - |\n| 1 | 2 |",
  "> quoted",
  "中文句子。",
];
const randomDocument = fc
  .array(fc.constantFrom(...blocks), { minLength: 2, maxLength: 6 })
  .map((chosen) => `${chosen.join("\n\n")}\n`);
const randomCall = fc.record({
  op: fc.constantFrom("update", "delete", "insertAfter", "insertBefore", "move"),
  at: fc.nat(),
  to: fc.nat(),
});

const flatten = (nodes) => nodes.flatMap((node) => [node, ...flatten(node.children ?? [])]);
const textOfPage = ({ nodes, gaps }) => nodes.map((node, index) => node.markdown + gaps[index]).join("");

/** An edit whose new text has a word that no other edit's has. */
function editOf(nodes, { op, at, to }, word) {
  const all = flatten(nodes);
  const { ref, type } = all[at % all.length];
  if (op === "move") return { op, ref, after: all[to % all.length].ref };
  if (op === "delete") return { op, ref };
  return {
    op,
    ref,
    content: /item/i.test(type) ? `- ${word}` : /row/i.test(type) ? `| ${word} | x |` : word,
  };
}

const unlessRefused = (error) => {
  if (!(error instanceof AgentDocsError) || error.code !== "invalid_input") throw error;
};

it("stores just what the agent last read, however it went on with its pending text", async () => {
  const { documents, proposals, textOf } = await withDocuments();
  let revisions = 0;
  await fc.assert(
    fc.asyncProperty(
      randomDocument,
      fc.array(randomCall, { minLength: 2, maxLength: 6 }),
      fc.boolean(),
      async (content, calls, isInOrder) => {
        const { id } = await documents.create({ title: "T", content });
        const read = () => proposals.read(id, { sessionId: "chat" });
        // The same edit of a stored copy says what the draft must become.
        const copy = await documents.create({ title: "Copy", content });
        let page = await read();
        for (const [index, call] of calls.entries()) {
          if (page.nodes.length === 0) break;
          const edit = editOf(page.nodes, call, `word${index}`);
          const copied = editOf(await documents.nodes(copy.id), call, `word${index}`);
          if (!(await documents.edit(copy.id, [copied]).catch(unlessRefused))) continue;
          const { replaces } = await proposals.create(id, [edit], {
            agent: true,
            sessionId: "chat",
            revise: true,
          });
          revisions += replaces.length;
          page = await read();
          expect(textOfPage(page)).toBe(await textOf(copy.id));
        }
        const draft = textOfPage(page);
        expect(await textOf(id)).toBe(content);
        const newestFirst = (await proposals.list({ documentId: id, status: "pending" })).items;
        for (const proposal of isInOrder ? newestFirst.reverse() : newestFirst)
          expect((await proposals.accept(proposal.id)).status).toBe("applied");
        // Separate proposals that insert at one place land in the order of their acceptance.
        const wordsOf = (text) => text.match(/\p{L}+\d?/gu)?.sort();
        expect(wordsOf(await textOf(id))).toEqual(wordsOf(draft));
        if (isInOrder) expect(await textOf(id)).toBe(draft);
      },
    ),
    { seed: 1, numRuns: 100 },
  );
  expect(revisions).toBeGreaterThan(30);
});

it("stores a word only if its change was accepted, and loses none that a person typed", async () => {
  const { documents, proposals, textOf } = await withDocuments();
  const move = fc.record({ kind: fc.constantFrom("accept", "reject", "type"), at: fc.nat() });
  let decisions = 0;
  await fc.assert(
    fc.asyncProperty(
      randomDocument,
      fc.array(randomCall, { minLength: 2, maxLength: 5 }),
      fc.array(move, { maxLength: 8 }),
      async (content, calls, moves) => {
        const { id } = await documents.create({ title: "T", content });
        const nodes = await documents.nodes(id);
        let proposal = await proposals
          .create(
            id,
            calls.map((call, index) => editOf(nodes, call, `word${index}`)),
          )
          .catch(unlessRefused);
        const typed = [];
        for (const [index, { kind, at }] of proposal ? moves.entries() : []) {
          const open = (await proposals.get(proposal.id)).changes.filter(
            ({ status }) => status === "pending",
          );
          const change = open[at % open.length];
          const words = [...(await textOf(id)).matchAll(/\p{L}{3,}(?![\p{L}\d])/gu)];
          if (kind === "type" && words.length > 0) {
            const { index: start, input, 0: word } = words[at % words.length];
            typed.push(`typed${index}`);
            await documents.update(id, {
              content: `${input.slice(0, start + word.length)} typed${index}${input.slice(start + word.length)}`,
            });
          } else if (change && kind === "reject")
            proposal = await proposals.reject(proposal.id, { only: [change.id] });
          else if (change) {
            // A table's header cannot go before its rows.
            const decided = await proposals
              .accept(proposal.id, { only: [change.id], rest: "pending" })
              .catch(unlessRefused);
            if (!decided) continue;
            proposal = decided;
            expect(proposal.changes.find((each) => each.id === change.id).status).toBe(
              change.stale ? "conflict" : "applied",
            );
            decisions++;
          }
        }
        const text = await textOf(id);
        for (const word of typed) expect(text).toContain(word);
        for (const { after, applied } of proposal?.changes ?? [])
          for (const word of after.match(/word\d/g) ?? []) expect(text.includes(word)).toBe(applied === true);
      },
    ),
    { seed: 2, numRuns: 100 },
  );
  expect(decisions).toBeGreaterThan(50);
});
