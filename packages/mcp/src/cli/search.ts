import { styleText } from "node:util";
import type { DocumentType } from "@agent-docs/core";
import { visibleJson, visibleLine } from "../display.ts";
import { type Command, exitCodes } from "./command.ts";

export const search: Command = {
  summary: "Search documents and memories",
  argument: "WORDS...",
  flags: {
    type: { value: "TYPE", help: "Only this type: document or memory" },
    limit: { value: "COUNT", help: "The most results to show (10)" },
    json: { help: "Print the results as JSON" },
  },
  async run({ argument, has, text, count, open }) {
    const input = { type: text("type") as DocumentType | undefined, limit: count("limit") };
    const hits = await open().search(argument, input);
    if (has("json")) {
      console.log(visibleJson(hits));
      return exitCodes.done;
    }
    if (hits.length === 0) console.error("Nothing matches.");
    for (const { title, documentId, snippet } of hits) {
      console.log(`${styleText("bold", visibleLine(title))}  ${styleText("dim", visibleLine(documentId))}`);
      console.log(`  ${visibleLine(snippet.replace(/\s+/g, " "))}\n`);
    }
    return exitCodes.done;
  },
};
