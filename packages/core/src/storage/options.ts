import { AgentDocsError } from "../api/errors.ts";
import { checkOptionNames } from "../api/option-names.ts";

/**
 * Throws `invalid_input` unless each option is one of `amounts`, with a number from 0 up, or one of `others`.
 * A timer takes any other value for 1 ms, which would poll a database without a pause.
 */
export function checkOptions(
  options: object,
  factory: string,
  amounts: string[],
  others: string[] = [],
): void {
  checkOptionNames(options, [...others, ...amounts], factory);
  for (const [name, value] of Object.entries(options)) {
    if (!amounts.includes(name) || value === undefined || (typeof value === "number" && value >= 0)) continue;
    throw new AgentDocsError("invalid_input", `The ${name} of ${factory} must be a number, 0 or more.`);
  }
}
