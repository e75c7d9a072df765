import type { Workspace } from "@agent-docs/core";

/**
 * Where an argument travels: a path parameter, the whole query, the whole body, or one field of the body.
 * The client can put any JSON in a query. `"query:deleted,exact"` also lets a URL written by hand say
 * `?deleted=true`: it names the options that are numbers or booleans, beyond those in parameters.ts.
 */
type Source = `:${string}` | "query" | `query:${string}` | "body" | `body.${string}`;
type Method = "GET" | "POST" | "PATCH" | "DELETE";
export type Route = readonly [method: Method, path: string, ...sources: Source[]];

type SourcesOf<Arguments extends unknown[]> = { [Index in keyof Arguments]-?: Source };

/** A route for each method, with a source for each of its arguments. One too few does not compile. */
type RoutesOf<Api> = {
  [Name in keyof Api]-?: Api[Name] extends (...args: infer Arguments) => unknown
    ? readonly [Method, string, ...SourcesOf<Arguments>]
    : RoutesOf<Api[Name]>;
};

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
  proposals: {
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
  },
  memory: {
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
  },
  conversations: {
    list: ["GET", "/-/conversations", "query"],
    get: ["GET", "/-/conversations/:sessionId", ":sessionId", "query"],
    append: ["POST", "/-/conversations/:sessionId/messages", ":sessionId", "body.messages"],
    record: ["POST", "/-/conversations/:sessionId/transcript", ":sessionId", "body"],
    delete: ["DELETE", "/-/conversations/:sessionId", ":sessionId"],
  },
  files: {
    list: ["POST", "/-/files/list", "body.source", "query"],
    record: ["POST", "/-/files", "body.source", "body.changes"],
  },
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
