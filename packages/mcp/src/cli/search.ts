import { styleText } from "node:util";
import type { SearchInput } from "@agent-docs/core";
import { visibleJson, visibleLine } from "../display.ts";
import { type Command, exitCodes } from "./command.ts";

export const search: Command = {
  summary: "Search documents and memories",
  argument: "WORDS...",
  flags: {
    type: { value: "TYPE", help: "Only this type: document, memory or conversation" },
    exact: { help: "Find the words just as they are written" },
    limit: { value: "COUNT", help: "The most results to show (10)" },
    json: { help: "Print the results as JSON" },
  },
  async run({ argument, has, text, count, open }) {
    const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
    const input = {
      type: text("type") as SearchInput["type"],
      limit: count("limit"),
      exact: has("exact"),
      timeZone,
    };
    const hits = await open().search(argument, input);
    if (has("json")) {
      console.log(visibleJson(hits));
      return exitCodes.done;
    }
    if (hits.length === 0) console.error("Nothing matches.");
    for (const { title, path, documentId, sessionId, role, snippet } of hits) {
      const place = [role ?? title, ...path.filter((heading) => heading !== title)].join(" > ");
      console.log(
        `${styleText("bold", visibleLine(place))}  ${styleText("dim", visibleLine(documentId || (sessionId ?? "")))}`,
      );
      console.log(`  ${visibleLine(snippet.replace(/\s+/g, " "))}\n`);
    }
    return exitCodes.done;
  },
};
