import type { Workspace } from "@agent-docs/core";
import { conversationRoutes } from "./routes/conversations.ts";
import { fileRoutes } from "./routes/files.ts";
import { memoryRoutes } from "./routes/memory.ts";
import { proposalRoutes } from "./routes/proposals.ts";
import type { Route, RoutesOf } from "./routes/route.ts";

export const defaultBasePath = "/api/agent-documents";
/** These two stream, so they are not in the table. */
export const eventsPath = "/-/events";
export const recordsPath = "/-/records";

/**
 * The REST API, from which both the handler and the client are made. A document's routes start with its id
 * and all others with `/-/`. No word follows both, so every id is usable, even `-`.
 * Calls that take free text of any length are POSTs, since a URL is short and gets logged.
 */
const routes: RoutesOf<Omit<Workspace, "subscribe" | "hints" | "exportRecords" | "importRecords">> = {
  documents: {
    list: ["GET", "/", "query:deleted"],
    create: ["POST", "/", "body", "query"],
    createAll: ["POST", "/-/create-all", "body.inputs", "query"],
    get: ["GET", "/:id", ":id"],
    update: ["PATCH", "/:id", ":id", "body", "query"],
    delete: ["DELETE", "/:id", ":id", "query"],
    info: ["GET", "/:id/info", ":id"],
    summary: ["POST", "/:id/summary", ":id"],
    nodes: ["GET", "/:id/nodes", ":id"],
    read: ["GET", "/:id/read", ":id", "query:maxLength,section,around"],
    findNodes: ["POST", "/:id/find-nodes", ":id", "body.refs"],
    outline: ["GET", "/:id/outline", ":id"],
    blocks: ["GET", "/:id/blocks", ":id"],
    blocksSince: ["GET", "/:id/blocks/since/:version", ":id", ":version"],
    edit: ["POST", "/:id/edits", ":id", "body.edits", "query"],
    move: ["POST", "/:id/move", ":id", "body", "query"],
    restore: ["POST", "/:id/restore", ":id", "query"],
    purge: ["POST", "/:id/purge", ":id"],
    links: ["GET", "/:id/links", ":id"],
    linkEdits: ["POST", "/:id/link-edits", ":id", "body"],
    tree: ["GET", "/-/tree", "query:depth"],
    findByTitle: ["POST", "/-/find-by-title", "body.query", "query:exact"],
  },
  history: {
    list: ["GET", "/:id/history", ":id", "query"],
    get: ["GET", "/:id/history/:version", ":id", ":version"],
    diff: ["GET", "/:id/history/:from/diff/:to", ":id", ":from", ":to"],
    prune: ["POST", "/-/prune-history", "body"],
    revert: ["POST", "/:id/history/:version/revert", ":id", ":version", "query"],
  },
  proposals: proposalRoutes,
  memory: memoryRoutes,
  conversations: conversationRoutes,
  files: fileRoutes,
  shares: {
    list: ["GET", "/:id/shares", ":id"],
    create: ["POST", "/:id/shares", ":id", "body"],
    revoke: ["DELETE", "/-/share-links/:id", ":id"],
  },
  activity: { list: ["GET", "/-/activity", "query"] },
  permissions: ["GET", "/-/permissions"],
  search: ["POST", "/-/search", "body.query", "query:exact"],
  searchPage: ["POST", "/-/search-page", "body.query", "query:exact"],
  export: ["GET", "/-/export"],
  import: ["POST", "/-/import", "body"],
};

/** The one route without a user. */
export const openShareRoute: Route = ["GET", "/-/shared/:token", ":token"];

/** Gives an object of the shape of `routes`, with `visit`'s result for each. `names` leads to the method. */
export function mapRoutes(
  visit: (route: Route, names: string[]) => unknown,
  group: object = routes,
  parents: string[] = [],
): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(group).map(([name, entry]: [string, Route | object]) => {
      const names = [...parents, name];
      return [
        name,
        Array.isArray(entry) ? visit(entry as unknown as Route, names) : mapRoutes(visit, entry, names),
      ];
    }),
  );
}
