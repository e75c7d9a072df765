import type { Conversations } from "@agent-docs/core";
import type { RoutesOf } from "./route.ts";

export const conversationRoutes: RoutesOf<Conversations> = {
  list: ["GET", "/-/conversations", "query"],
  get: ["GET", "/-/conversations/:sessionId", ":sessionId", "query"],
  append: ["POST", "/-/conversations/:sessionId/messages", ":sessionId", "body.messages"],
  record: ["POST", "/-/conversations/:sessionId/transcript", ":sessionId", "body"],
  delete: ["DELETE", "/-/conversations/:sessionId", ":sessionId"],
};
