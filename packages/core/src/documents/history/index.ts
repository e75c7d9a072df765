import type { History } from "../../api/history.ts";
import { historyInput, pruneInput } from "../../api/history.ts";
import { parseInput, versionNumber, writeOptions } from "../../api/values.ts";
import { unifiedDiff, wordSpans } from "../../diff/index.ts";
import { compileContent, createReader } from "../../edit/index.ts";
import { requireWritable } from "../../kernel/access.ts";
import type { Handle } from "../../kernel/handle.ts";
import { parsePaging, toPage } from "../../kernel/paging.ts";
import { splitMarkdown } from "../../markdown/split.ts";
import { pickFields } from "../fields.ts";
import { checkVersion, liveDocument, openDocument, parseId, toInfo } from "../rows.ts";
import { contentPatch, saveVersion } from "../write.ts";
import { toVersionInfo } from "./log.ts";
import { pruneHistory } from "./prune.ts";
import { stateAt } from "./states.ts";

const entryColumns = [
  "version",
  "at",
  "actor",
  "byAgent",
  "sessionId",
  "proposalId",
  "acceptedBy",
  "amendedBy",
  "changed",
] as const;
const parseVersion = (version: unknown): number => parseInput(versionNumber, version, "version");

export function createHistory(handle: Handle): History {
  return {
    list: (id, input = {}) =>
      handle.read(async (snapshot) => {
        const paging = parsePaging(handle.limits, parseInput(historyInput, input, "input"));
        const versions = { table: "versions", prefix: [parseId(id)] } as const;
        const [{ version }, [[oldest], rows]] = await Promise.all([
          liveDocument(snapshot, id),
          snapshot.read([
            { ...versions, columns: ["version"], limit: 1 },
            { ...versions, columns: entryColumns, reverse: true, offset: paging.offset, limit: paging.limit },
          ]),
        ]);
        return toPage(rows.map(toVersionInfo), version - (oldest?.version ?? 1) + 1, paging);
      }),

    get: (id, version) =>
      handle.read(async (snapshot) => {
        const { row, state, entry } = await stateAt(snapshot, parseId(id), parseVersion(version));
        const { title, tags, metadata } = toInfo({ ...row, ...state });
        return { ...toVersionInfo(entry), title, content: state.content, tags, metadata };
      }),

    async diff(id, from, to) {
      const [before = "", after = ""] = await handle.read((snapshot) =>
        Promise.all(
          [from, to].map(
            async (each) => (await stateAt(snapshot, parseId(id), parseVersion(each))).state.content,
          ),
        ),
      );
      const options = { maxDepth: handle.limits.depth };
      const { changes } = compileContent(createReader(splitMarkdown(before, options)), after, options);
      return {
        changes: changes.map((change) => ({
          before: change.before,
          after: change.after,
          spans: wordSpans(change.before, change.after),
        })),
        diff: unifiedDiff(before, after),
      };
    },

    prune: async (input) => pruneHistory(handle, parseInput(pruneInput, input, "input")),

    revert: (id, version, options = {}) =>
      handle.write(async (transaction) => {
        const { baseVersion, ...author } = parseInput(writeOptions, options, "options");
        const document = await openDocument(transaction, parseId(id));
        requireWritable(handle, document.row.scope);
        checkVersion(document.row, baseVersion);
        const { state } = await stateAt(transaction, document.row.id, parseVersion(version));
        const patch = await contentPatch(handle, document, state.content);
        return toInfo(
          await saveVersion(handle, transaction, document, { patch, fields: pickFields(state) }, author),
        );
      }),
  };
}
