// Paths in links, as lists of steps: `A/B.md` is ["A", "B"].

export const noteExtension = /\.(?:md|mdx|markdown|mdown|mkd|html)$/i;

/** A note's own step of a path. */
export function fileStem({ fileName, title }: { fileName?: string; title: string }): string {
  return fileName?.replace(noteExtension, "") ?? title;
}

/** The path that the steps lead to from a folder. An empty first step starts at the top. */
export function followSteps(folder: readonly string[], steps: readonly string[]): string[] {
  const path = steps[0] === "" ? [] : [...folder];
  for (const step of steps) {
    // A step above the top stays in the path, which then leads to nothing.
    if (step === ".." && path.length > 0 && path.at(-1) !== "..") path.pop();
    else if (step !== "." && step !== "") path.push(step);
  }
  return path;
}

/** The steps from a folder to the note at `path`. */
export function relativeSteps(folder: readonly string[], path: readonly string[]): string[] {
  const apart = folder.findIndex((step, index) => index >= path.length - 1 || step !== path[index]);
  const shared = apart < 0 ? folder.length : apart;
  return [...folder.slice(shared).map(() => ".."), ...path.slice(shared)];
}

/** Escapes only what would end or change a Markdown address, so that other letters stay readable. */
export function encodeStep(step: string): string {
  return step.replace(/[\s%#?()<>|\\"&:]/gu, (character) =>
    /[()]/.test(character) ? `%${character.charCodeAt(0).toString(16)}` : encodeURIComponent(character),
  );
}
