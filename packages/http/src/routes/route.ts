/**
 * Where an argument travels: a path parameter, the whole query, the whole body, or one field of the body.
 * The client can put any JSON in a query. `"query:deleted,exact"` also lets a URL written by hand say
 * `?deleted=true`: it names the options that are numbers or booleans, beyond those in parameters.ts.
 */
export type Source = `:${string}` | "query" | `query:${string}` | "body" | `body.${string}`;
export type Method = "GET" | "POST" | "PATCH" | "DELETE";
export type Route = readonly [method: Method, path: string, ...sources: Source[]];

type SourcesOf<Arguments extends unknown[]> = { [Index in keyof Arguments]-?: Source };

/** A route for each method, with a source for each of its arguments. One too few does not compile. */
export type RoutesOf<Api> = {
  [Name in keyof Api]-?: Api[Name] extends (...args: infer Arguments) => unknown
    ? readonly [Method, string, ...SourcesOf<Arguments>]
    : RoutesOf<Api[Name]>;
};
