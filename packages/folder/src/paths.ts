// A path starts at the top of the folder and has `/` between names. A subfolder's ends in `/`; the top's is empty.

export const markdownExtension = /\.(md|mdx|markdown|mdown|mkd)$/i;

export function isFolder(path: string): boolean {
  return path.endsWith("/");
}

/** The folder that a note or subfolder is in. */
export function parentFolder(path: string): string {
  return path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
}

/** The last name, with no `/`. */
export function baseName(path: string): string {
  return path.slice(parentFolder(path).length, isFolder(path) ? -1 : undefined);
}

/** What follows the stem: a note's extension, or a subfolder's `/`. */
export function ending(path: string): string {
  return isFolder(path) ? "/" : (markdownExtension.exec(path)?.[0] ?? "");
}

export function stem(path: string): string {
  return path.slice(parentFolder(path).length, path.length - ending(path).length);
}

/** Where the children of a path's document go: `Plan/` for `Plan.md`. */
export function childFolder(path: string): string {
  return `${path.slice(0, path.length - ending(path).length)}/`;
}

/** Hidden files and installed packages are never read or written. */
export function isIgnored(name: string): boolean {
  return name.startsWith(".") || name.toLowerCase() === "node_modules";
}

/** Equal for paths that some file system takes for the same. */
export function fold(path: string): string {
  return path.normalize("NFD").toUpperCase().toLowerCase();
}

const natural = new Intl.Collator("en", { numeric: true });

/** In the order of a file manager, with `Plan.md` just before what is in `Plan/`. */
export function sortPaths(paths: Iterable<string>): string[] {
  const compare = (a: string[], b: string[]): number => {
    const index = a.findIndex((name, at) => name !== b[at]);
    const [first, second] = [a[index], b[index]];
    if (first === undefined || second === undefined) return a.length - b.length;
    return natural.compare(first, second) || (first < second ? -1 : 1);
  };
  return [...paths]
    .map((path) => ({ path, names: childFolder(path).slice(0, -1).split("/") }))
    .sort((a, b) => compare(a.names, b.names))
    .map(({ path }) => path);
}
