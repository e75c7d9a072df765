import type { Memory } from "@agent-docs/core";
import type { RoutesOf } from "./route.ts";

export const memoryRoutes: RoutesOf<Memory> = {
  remember: ["POST", "/-/memory", "body", "query"],
  rememberAll: ["POST", "/-/memory/all", "body.inputs", "query"],
  list: ["GET", "/-/memory", "query"],
  compare: ["POST", "/-/memory/compare", "body"],
  inspect: ["POST", "/-/memory/inspect", "body.target", "body.conversation"],
  unlearned: ["POST", "/-/memory/unlearned", "body"],
  saveLearned: ["POST", "/-/memory/learned", "body"],
  context: ["POST", "/-/memory/context", "body"],
  turn: ["POST", "/-/memory/turn", "body"],
  review: ["GET", "/-/memory/:id/review", ":id", "query:budget"],
};
