import * as z from "zod/v4";
import type { NodeRef } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import { parseRef } from "../markdown/ref.ts";

/** Models send these for a field that they mean to leave out. */
const fillers: readonly unknown[] = [null, "", 0];

export function optional<Value>(schema: z.ZodType<Value>): z.ZodOptional<z.ZodType<Value | undefined>> {
  return z.preprocess((value) => (fillers.includes(value) ? undefined : value), schema.optional()).optional();
}

/** Models also send a number, a boolean or a list as its JSON text. */
function decodeJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export const flag: z.ZodType<boolean> = z.preprocess(decodeJson, z.boolean());

/** Checked first, so that a huge list is not searched for faults. */
const mostItems = 10_000;

export function looseList<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess((value, context) => {
    const list = decodeJson(value);
    if (Array.isArray(list) && list.length > mostItems) context.addIssue(`has more than ${mostItems} items`);
    return list;
  }, z.array(item));
}

/** A string, though a model may send a bare id or an offset as a number. */
export const token: z.ZodType<string> = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string(),
);

/** A whole number from 1 up. A refinement puts no bounds in the JSON Schema, where some providers refuse them. */
export const count: z.ZodType<number> = z.preprocess(
  decodeJson,
  z.number().refine((value) => Number.isSafeInteger(value) && value > 0, "expected a whole number from 1 up"),
);

const isEmpty = (value: unknown): boolean => !value || (Array.isArray(value) && value.length === 0);

/** The known name that a model most likely meant: `newParentId` for `parentId`, or `ref` for `nodeRef`. */
function findMeant(unknown: string, known: readonly string[]): string | undefined {
  const fold = (name: string): string => name.toLowerCase().replace("document", "doc").replaceAll("_", "");
  return known.find((name) => fold(name).includes(fold(unknown)) || fold(unknown).includes(fold(name)));
}

/** An object of arguments. An unknown one that has a value is refused: without it the call would do something else. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const known = Object.keys(shape);
  return z.preprocess((value, context) => {
    const given = typeof value === "object" && value !== null ? Object.entries(value) : [];
    const [unknown] = given.find(([name, item]) => !known.includes(name) && !isEmpty(item)) ?? [];
    if (unknown === undefined) return value;
    const meant = findMeant(unknown, known);
    const advice = meant ? `use \`${meant}\`` : `there are only ${known.join(", ")}`;
    context.addIssue({
      code: "custom",
      path: [unknown.slice(0, 40)],
      message: `no such argument; ${advice}`,
    });
    return value;
  }, z.object(shape));
}

export function isRef(text: string): boolean {
  return /^\s*(?:#?\d{1,15}(?:[a-z]{3})?|@start|@end)\s*$/i.test(text);
}

/** The node's id in a ref. Undefined for `@start`, `@end` and what is no ref. */
export function readId(ref: NodeRef): number | undefined {
  const parsed = isRef(`${ref}`) ? parseRef(ref) : {};
  return "id" in parsed ? Number(parsed.id) : undefined;
}

/** A ref with its letters, which the workspace checks against the node's text. */
export function isFullRef(text: string): boolean {
  return /^\s*#?\d{1,15}[a-z]{3}\s*$/i.test(text);
}

/** The arguments of a tool whose write a person may review. */
export const reviewFields = {
  summary: optional(z.string()).describe("A few words for the reviewer"),
  replaces: optional(z.string()).describe("Your waiting proposalId that this supersedes"),
};

export const docId: z.ZodType<string> = z.string();
export const from = optional(token).describe("`next` of the page before");
export const documentType = z.enum(["document", "memory"]);

/** A rename rewrites the title node without consent, so a title must not be able to hold further blocks. */
export const title: z.ZodType<string> = z
  .string()
  .trim()
  .refine((value) => !/[\n\r\u2028\u2029]/.test(value), "must be one line");

/** For a field that only some of a tool's actions need. */
export function required<Value>(value: Value | undefined, field: string, action: string): Value {
  if (value !== undefined) return value;
  throw new AgentDocsError("invalid_input", `"${action}" needs \`${field}\`. Add it and call again.`);
}

/** For the fields that an action has no use for. A model that sets one expects another result than it would get. */
export function refuseUnused(given: Record<string, unknown>, used: readonly string[], action: string): void {
  const [unused] =
    Object.entries(given).find(([name, value]) => !used.includes(name) && !isEmpty(value)) ?? [];
  if (unused === undefined) return;
  const advice = used.length > 0 ? `It takes ${used.join(", ")}.` : "Leave it out.";
  throw new AgentDocsError("invalid_input", `"${action}" does not take \`${unused}\`. ${advice}`);
}

type JsonSchema = Record<string, unknown>;

/** A Standard Schema, with its JSON Schema. */
export interface InputSchema<Input> {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly types?: { readonly input: Input; readonly output: Input };
    readonly validate: (value: unknown) => { value: Input } | { issues: { message: string }[] };
    readonly jsonSchema: Readonly<
      Record<"input" | "output", (options?: { readonly target?: string }) => JsonSchema>
    >;
  };
}

const jsonSchemas = new WeakMap<z.ZodType, string>();

/**
 * Describes `schema` but lets any object through, so that a faulty field becomes a refusal and not an SDK error.
 * For every provider to take it, it must have a field, and only objects, arrays, strings, numbers, booleans and enums.
 */
export function lenientSchema(schema: z.ZodType): InputSchema<unknown> {
  const jsonSchema = (): JsonSchema => {
    const json =
      jsonSchemas.get(schema) ??
      JSON.stringify({ ...z.toJSONSchema(schema, { target: "draft-7", io: "input" }), $schema: undefined });
    jsonSchemas.set(schema, json);
    return JSON.parse(json);
  };
  return {
    "~standard": {
      version: 1,
      vendor: "agent-docs",
      validate: (value) =>
        typeof value === "object" && value !== null && !Array.isArray(value)
          ? { value }
          : { issues: [{ message: "The arguments must be a JSON object." }] },
      jsonSchema: { input: jsonSchema, output: jsonSchema },
    },
  };
}
