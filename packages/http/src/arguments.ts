import { AgentDocsError } from "@agent-docs/core";
import type { Route } from "./routes/route.ts";

/** A URL holds only text. These parameters are read back as numbers or booleans, and all others stay text. */
const typedParameters = new Set([
  ...["page", "pageSize", "limit", "budget", "maxLength", "version", "baseVersion", "from", "to", "section"],
  ...["deleted", "exact", "agent"],
]);

/** A form sends these empty when nothing is chosen. */
const filters = new Set(["type", "tag", "status", "deleted", "page", "pageSize"]);

/** Stands in the path for a value that is in the query: URL parsers and proxies rewrite `..`, `%` and `/`. */
const placeholder = "-";

function refuse(message: string): never {
  throw new AgentDocsError("invalid_input", `${message}. Correct it and call again.`);
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]";

function toParameter(name: string, value: unknown): string {
  if (typeof value === "string")
    return value.isWellFormed() ? value : refuse(`${name}: holds a lone surrogate`);
  if (typedParameters.has(name) && (typeof value === "number" || typeof value === "boolean"))
    return `${value}`;
  return refuse(`${name}: did not expect ${value === null ? "null" : typeof value}`);
}

function fromParameter(name: string, text: string): unknown {
  return typedParameters.has(name) && /^(true|false|0|-?[1-9]\d*)$/.test(text) ? JSON.parse(text) : text;
}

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
export function encodeArguments(
  [, pattern, ...sources]: Route,
  args: unknown[],
): { target: string; body: string | undefined } {
  const query = new URLSearchParams();
  let path = pattern;
  let body: unknown;
  for (const [index, source] of sources.entries()) {
    const value = args[index];
    if (source === "body") body = value;
    else if (source === "query") {
      if (value !== undefined && !isRecord(value)) refuse("options: expected an object");
      for (const [name, item] of Object.entries(value ?? {}))
        if (item !== undefined) query.set(name, toParameter(name, item));
    } else if (source.startsWith(":")) {
      const name = source.slice(1);
      const text = toParameter(name, value);
      const fitsPath = /^[\w-]+$/.test(text);
      if (!fitsPath) query.set(name, text);
      path = path.replace(source, fitsPath ? text : placeholder);
    } else body = { ...(body as object), [source.slice("body.".length)]: value };
  }
  const search = query.toString();
  return { target: (path === "/" ? "" : path) + (search && `?${search}`), body: toJson(body) };
}

export interface RequestParts {
  path: Record<string, string>;
  query: Record<string, string | undefined>;
  body: string;
  ifMatch: string | undefined;
}

function fromJson(text: string): unknown {
  try {
    return text === "" ? undefined : JSON.parse(text);
  } catch {
    return refuse("The request's body is not valid JSON");
  }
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
export function decodeArguments([method, , ...sources]: Route, request: RequestParts): unknown[] {
  const body = fromJson(request.body);
  const query = new Map<string, unknown>();
  for (const [name, text = ""] of Object.entries(request.query))
    if (text !== "" || !filters.has(name)) query.set(name, fromParameter(name, text));
  const fields = new Map(Object.entries(isRecord(body) ? body : {}));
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
    if (source === "query") {
      const baseVersion = takeBaseVersion();
      return { ...takeRest(fields), ...takeRest(query), ...(baseVersion !== undefined && { baseVersion }) };
    }
    if (!source.startsWith(":")) return take(fields, source.slice("body.".length));
    const name = source.slice(1);
    const segment = request.path[name] ?? "";
    return segment === placeholder ? (take(query, name) ?? segment) : fromParameter(name, segment);
  });
  // Ignoring it would overwrite a version that the caller meant to protect.
  if (!sources.includes("query") && takeBaseVersion() !== undefined)
    refuse("This route takes no baseVersion");
  if (fields.size > 0) refuse(`The body has no place for ${[...fields.keys()].slice(0, 3).join(", ")}`);
  return args;
}
