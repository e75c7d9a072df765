/** The first line's words, without its heading, quote or list marker. */
const opening = /^[\s#>*+-]*([^\r\n]{1,60})([^\r\n]?)/u;

/** The title of a memory that was given none. */
export function titleOf(content: string): string {
  const [, start = "", more] = opening.exec(content.trim()) ?? [];
  return more ? `${start.trimEnd()}…` : start.trim();
}
