import type { Span } from "@agent-docs/core";
import { createElement, type ReactElement } from "react";

const tags = { same: "span", removed: "del", added: "ins" };

/** A change, word by word. */
export function Diff({ spans }: { spans: Span[] }): ReactElement {
  const words = spans.map(({ kind, text }) => createElement(tags[kind], null, text));
  return createElement("span", { className: "diff" }, ...words);
}
