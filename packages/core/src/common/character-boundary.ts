/** `end`, or just before it if it would split a surrogate pair. */
export function characterBoundary(text: string, end: number): number {
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end;
}
