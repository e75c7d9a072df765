import type { Proposals } from "@agent-docs/core";
import type { RoutesOf } from "./route.ts";

export const proposalRoutes: RoutesOf<Proposals> = {
  list: ["GET", "/-/proposals", "query"],
  create: ["POST", "/-/proposals", "body.documentId", "body.what", "query"],
  get: ["GET", "/-/proposals/:id", ":id"],
  accept: ["POST", "/-/proposals/:id/accept", ":id", "body"],
  reject: ["POST", "/-/proposals/:id/reject", ":id", "body"],
  withdraw: ["POST", "/-/proposals/:id/withdraw", ":id"],
  apply: ["POST", "/-/apply", "body.documentId", "body.what", "query"],
  read: ["GET", "/:id/draft", ":id", "query:maxLength,section"],
  prune: ["POST", "/-/prune-proposals", "body"],
  preview: ["POST", "/-/previews", "body"],
};
