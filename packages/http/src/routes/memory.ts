import type { Memory } from "@agent-docs/core";
import type { RoutesOf } from "./route.ts";

export const memoryRoutes: RoutesOf<Memory> = {
  remember: ["POST", "/-/memory", "body", "query"],
  context: ["POST", "/-/memory/context", "body"],
  turn: ["POST", "/-/memory/turn", "body"],
  review: ["GET", "/-/memory/:id/review", ":id", "query:budget"],
};
