// Apart from the schemas, so that the HTTP client brings no zod into a page.
import { AgentDocsError } from "./errors.ts";

/** Throws `invalid_input` for an option that a factory does not know, since a misspelt one may leave it unsafe. */
export function checkOptionNames(options: unknown, known: readonly string[], factory: string): void {
  if (options === undefined || options === null) return;
  if (typeof options !== "object" || Array.isArray(options))
    throw new AgentDocsError("invalid_input", `The options of ${factory} must be an object.`);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const meant = known.find((name) => name.toLowerCase() === unknown.toLowerCase());
  const advice = meant ? `Write ${meant}.` : `It takes ${known.join(", ")}.`;
  throw new AgentDocsError("invalid_input", `${factory} has no option ${JSON.stringify(unknown)}. ${advice}`);
}
