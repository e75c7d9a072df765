import type { Files } from "@agent-docs/core";
import type { RoutesOf } from "./route.ts";

export const fileRoutes: RoutesOf<Files> = {
  list: ["POST", "/-/files/list", "body.source", "query"],
  record: ["POST", "/-/files", "body.source", "body.changes"],
};
