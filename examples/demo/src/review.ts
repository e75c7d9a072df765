import { styleText } from "node:util";
import type { ApproveHook } from "@agent-docs/core";
import { bold, dim, formatChange, type Terminal } from "./terminal.ts";

/** Shows each change of a proposal and asks about it. With no terminal it accepts the first change, and no other. */
export function reviewIn({ write, ask }: Terminal): ApproveHook {
  let answered = 0;

  async function accepts(): Promise<boolean> {
    if (ask) return /^(y|yes|是|好)$/i.test((await ask(`  ${bold("Accept this change?")} [y/N] `)).trim());
    const accepted = answered++ === 0;
    const verdict = accepted ? styleText("green", "accepts") : styleText("red", "rejects");
    write(`  There is no terminal to ask, so the demo ${verdict} this one.\n`);
    return accepted;
  }

  return async ({ action, changes }) => {
    const only = [];
    for (const [index, change] of changes.entries()) {
      const what = action === "delete" ? "deletes a document" : (change.field ?? change.kind);
      write(
        `\n  ${bold(`Proposed change ${index + 1} of ${changes.length}`)} ${dim(`(${what})`)}\n${formatChange(change)}`,
      );
      if (await accepts()) only.push(change.id);
    }
    write("\n");
    return only.length > 0 ? { approved: true, only } : false;
  };
}
