import { documentTests } from "./documents.suite.ts";
import { eventTests } from "./events.suite.ts";
import { type Connect, opener } from "./harness.ts";
import { historyTests } from "./history.suite.ts";
import { isolationTests } from "./isolation.suite.ts";
import { linkTests } from "./links.suite.ts";
import { proposalTests } from "./proposals.suite.ts";
import { transferTests } from "./transfer.suite.ts";
import { treeTests } from "./tree.suite.ts";

/** What every Workspace must do, local or remote. */
export function workspaceTests(connect: Connect) {
  const suites = [
    documentTests,
    treeTests,
    linkTests,
    historyTests,
    proposalTests,
    eventTests,
    transferTests,
    isolationTests,
  ];
  for (const suite of suites) suite(opener(connect));
}
