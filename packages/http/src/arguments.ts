import { AgentDocsError } from "@agent-docs/core";
import { parseJson } from "./json.ts";
import { jsonSuffix, readParameter, typedParameters, writeParameter } from "./parameters.ts";
import type { Route } from "./routes.ts";

/** Stands in the path for a value that is in the query: URL parsers and proxies rewrite `..`, `%` and `/`. */
const placeholder = "-";

const mostFields = 100;

function refuse(message: string): never {
  throw new AgentDocsError("invalid_input", `${message}. Correct it and call again.`);
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]";

const isQuery = (source: string): boolean => source.startsWith("query");

/** Refuses what `JSON.stringify` would change in silence: NaN would arrive as null, which removes a key. */
function onlyJson(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const given = this[key];
  const plain =
    ["string", "boolean", "undefined"].includes(typeof given) ||
    given === null ||
    Number.isFinite(given) ||
    Array.isArray(given) ||
    isRecord(given);
  return plain ? value : refuse(`${key || "input"}: is not plain JSON`);
}

function toJson(body: unknown): string | undefined {
  try {
    return JSON.stringify(body, onlyJson);
  } catch (error) {
    if (error instanceof AgentDocsError) throw error;
    return refuse("input: is not plain JSON: it is circular or too deep");
  }
}

/** Lays a call's arguments out as a request. `target` is the path and the query. */
export function encodeArguments(route: Route, args: unknown[]): { target: string; body: string | undefined } {
  const [, pattern, ...sources] = route;
  const typed = typedParameters(route);
  const query = new URLSearchParams();
  const addToQuery = (name: string, value: unknown): void => {
    const text = writeParameter(value, typed.has(name));
    if (text === null) query.set(name + jsonSuffix, toJson(value) ?? refuse(`${name}: is missing`));
    else query.set(name, text);
  };
  let path = pattern;
  let body: unknown;
  for (const [index, source] of sources.entries()) {
    const value = args[index];
    if (source === "body") body = value;
    else if (isQuery(source)) {
      if (value !== undefined && !isRecord(value)) refuse("options: expected an object");
      // A URL is short and gets logged, so options go beside the body's named fields where there are any.
      const hasFields = sources.some((each) => each.startsWith("body."));
      for (const [name, item] of Object.entries(value ?? {}))
        if (hasFields && !sources.includes(`body.${name}`)) body = { ...(body as object), [name]: item };
        else if (item !== undefined) addToQuery(name, item);
    } else if (source.startsWith(":")) {
      const name = source.slice(1);
      const text = writeParameter(value, typed.has(name)) ?? "";
      const fitsPath = /^[\w-]+$/.test(text);
      if (!fitsPath) addToQuery(name, value);
      path = path.replace(source, fitsPath ? text : placeholder);
    } else body = { ...(body as object), [source.slice("body.".length)]: value };
  }
  const search = query.toString();
  return { target: (path === "/" ? "" : path) + (search && `?${search}`), body: toJson(body) };
}

export interface RequestParts {
  path: Record<string, string>;
  query: Record<string, string | undefined>;
  body: unknown;
  ifMatch: string | undefined;
}

/** The version that a write expects, in any of the places where REST clients put one. */
function baseVersionIn(...places: unknown[]): unknown {
  const given = new Set(places.filter((place) => place !== undefined));
  if (given.size > 1) refuse("The request names more than one baseVersion");
  return [...given][0];
}

function versionInTag(ifMatch: string | undefined): number | undefined {
  if (ifMatch === undefined || ifMatch === "*") return undefined;
  const [, version] =
    /^(?:W\/)?"?(\d+)"?$/.exec(ifMatch) ?? refuse('If-Match: expected a version, such as "3"');
  return Number(version);
}

/** The inverse of `encodeArguments`. It checks no values: the workspace does. */
export function decodeArguments(route: Route, request: RequestParts): unknown[] {
  const [method, , ...sources] = route;
  const typed = typedParameters(route);
  const { body } = request;
  const query = new Map<string, unknown>();
  for (const [name, text = ""] of Object.entries(request.query))
    if (name.endsWith(jsonSuffix)) query.set(name.slice(0, -jsonSuffix.length), parseJson(text, name));
    // A form sends a filter empty when nothing is chosen. An empty version must not pass for none.
    else if (text !== "" || /version$/i.test(name)) query.set(name, readParameter(text, typed.has(name)));
  const names = isRecord(body) ? Object.keys(body) : [];
  if (names.length > mostFields) refuse(`The body has ${names.length} fields, which no call takes`);
  const fields = new Map(names.map((name) => [name, (body as Record<string, unknown>)[name]]));
  const take = (from: Map<string, unknown>, name: string): unknown => {
    const value = from.get(name);
    from.delete(name);
    return value;
  };
  const takeRest = (from: Map<string, unknown>): Record<string, unknown> => {
    const rest = Object.fromEntries(from);
    from.clear();
    return rest;
  };
  const takeBaseVersion = (): unknown =>
    method === "GET"
      ? undefined
      : baseVersionIn(
          take(query, "baseVersion"),
          take(query, "version"),
          take(fields, "baseVersion"),
          versionInTag(request.ifMatch),
        );

  const args = sources.map((source) => {
    if (source === "body") {
      if (!isRecord(body)) return body;
      const { baseVersion, ...input } = takeRest(fields);
      fields.set("baseVersion", baseVersion);
      return input;
    }
    if (isQuery(source)) {
      const baseVersion = takeBaseVersion();
      return { ...takeRest(fields), ...takeRest(query), ...(baseVersion !== undefined && { baseVersion }) };
    }
    if (!source.startsWith(":")) return take(fields, source.slice("body.".length));
    const name = source.slice(1);
    const segment = request.path[name] ?? "";
    return segment === placeholder && query.has(name)
      ? take(query, name)
      : readParameter(segment, typed.has(name));
  });
  // Ignoring it would overwrite a version that the caller meant to protect.
  if (!sources.some(isQuery) && takeBaseVersion() !== undefined) refuse("This route takes no baseVersion");
  if (fields.size > 0) refuse(`The body has no place for ${[...fields.keys()].slice(0, 3).join(", ")}`);
  return args;
}
