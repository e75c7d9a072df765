// Not "zod": in one esbuild bundle with the lazily imported `ai`, only the entry that `ai` uses gets initialised.
import * as z from "zod/v4";
import { AgentDocsError } from "./errors.ts";
import { defaultLimits } from "./limits.ts";

/** A fault may quote the input, such as its unknown keys. */
const longestFault = 300;

/** Returns the input as the schema reads it, or throws `invalid_input` naming the field at fault. */
export function parseInput<Output>(schema: z.ZodType<Output>, input: unknown, name: string): Output {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, 3)
    .map((issue) =>
      `${[name, ...issue.path].join(".")}: ${issue.message}`.slice(0, longestFault).toWellFormed(),
    );
  throw new AgentDocsError("invalid_input", `${faults.join("; ")}. Correct it and call again.`);
}

/**
 * A list of at most `max` items. It checks the length first and stops at the first faulty item, where `z.array`
 * would gather a fault for each of a million.
 */
export function listOf<Item extends z.ZodType>(
  item: Item,
  max: number,
): z.ZodType<z.output<Item>[], z.input<Item>[]> {
  return z
    .custom<z.input<Item>[]>(Array.isArray, "expected an array")
    .transform((values, context): z.output<Item>[] => {
      const parsed: z.output<Item>[] = [];
      if (values.length > max) {
        context.addIssue(`has ${values.length} items, and at most ${max} are allowed`);
        return parsed;
      }
      for (const [index, value] of values.entries()) {
        const { data, error } = item.safeParse(value);
        for (const { message, path } of error?.issues.slice(0, 3) ?? [])
          context.addIssue({ code: "custom", message, path: [index, ...path] });
        if (error) break;
        parsed.push(data);
      }
      return parsed;
    });
}

const isStorable = (value: string): boolean => !value.includes("\0") && value.isWellFormed();
const unstorable = "holds a NUL or a lone surrogate";

export const text = z.string().refine(isStorable, unstorable);
/** An id, tag, key or the like: short enough for any storage's index. */
export const identifier = text.min(1).max(256);
export const moment = z.union(
  [z.iso.datetime({ offset: true }), z.iso.date()],
  "expected an ISO date or time",
);
export const versionNumber = z.int().min(1);
export const versionOrZero = z.int().min(0);
export const documentType = z.enum(["document", "memory"]);
export const title = text.refine((value) => value.trim() !== "", "is blank");
export const tags = listOf(identifier, 10_000).transform((list) => [...new Set(list)]);
export const paging = { page: z.int().min(1).optional(), pageSize: z.int().min(1).optional() };

/** More values than fit in any sensible `fieldBytes`. */
const mostJsonValues = 200_000;

/** Looks at no more than `budget.left` values, so that a huge input is refused at once. */
function isStorableJson(value: unknown, depth: number, budget: { left: number }): boolean {
  if (--budget.left < 0) return false;
  if (typeof value === "string") return isStorable(value);
  if (typeof value !== "object") return typeof value === "boolean" || Number.isFinite(value);
  if (value === null) return true;
  const isStorableItem = (item: unknown): boolean =>
    item === undefined || isStorableJson(item, depth - 1, budget);
  if (Array.isArray(value)) return depth > 0 && value.every(isStorableItem);
  const keys = isRecord(value) ? Object.keys(value) : undefined;
  return (
    keys !== undefined &&
    depth > 0 &&
    keys.length <= budget.left &&
    keys.every((key) => isStorable(key) && isStorableItem(Reflect.get(value, key)))
  );
}

function isRecord(value: unknown): boolean {
  return Object.prototype.toString.call(value) === "[object Object]";
}

export const metadata = z
  .custom<Record<string, unknown>>(
    (value) => isRecord(value) && isStorableJson(value, 100, { left: mostJsonValues }),
    `is not an object of plain JSON within 100 levels and ${mostJsonValues} values, or ${unstorable}`,
  )
  .pipe(z.record(z.string(), z.unknown()));

export const keyword = text.max(1000);
/** Who is writing, for history. */
export const origin = z.strictObject({
  /** The write is an agent's: history says so, and a bare node id is only an anchor. */
  agent: z.boolean().optional(),
  sessionId: identifier.optional(),
});

export const writeOptions = origin.extend({ baseVersion: versionNumber.optional() });

export const proposalStatus = z.enum(["pending", "applied", "partial", "rejected", "conflict", "withdrawn"]);

export const afterSeq = z.int().min(0).optional();

export const limitOverrides = z.partialRecord(z.enum(Object.keys(defaultLimits)), z.int().min(1).optional());

export type Origin = z.input<typeof origin>;
export type WriteOptions = z.input<typeof writeOptions>;
export type DocumentType = z.output<typeof documentType>;

export interface Page<Item> {
  items: Item[];
  total: number;
  page: number;
  pageSize: number;
}
