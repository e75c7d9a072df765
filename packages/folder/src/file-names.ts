export const markdownExtension = /\.(md|markdown|mdown|mkd)$/i;

/** Room is left for a number and an extension within the 255 bytes that file systems allow. */
const maxStemBytes = 200;

/** Hidden files and installed packages are never imported, and so never written by an export. */
export function isIgnored(name: string): boolean {
  return name.startsWith(".") || name.toLowerCase() === "node_modules";
}

/** A title as one visible file name, without an extension, that Windows, macOS and Linux all take. */
export function safeStem(title: string): string {
  const cleaned = title.replace(/[\p{Cc}\p{Bidi_Control}<>:"/\\|?*]/gu, "_").trim();
  const { read } = new TextEncoder().encodeInto(cleaned, new Uint8Array(maxStemBytes));
  const stem = cleaned.slice(0, read).replace(/[. ]$/, "_");
  const device = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;
  return stem === "" || device.test(stem) || isIgnored(stem) ? `_${stem}` : stem;
}

/** Whether an imported name can be written back here. It comes from metadata, which anyone may have changed. */
export function isWritable(name: string): boolean {
  if (process.platform === "win32") return name === safeStem(name);
  return /^[^/\0]+$/.test(name) && !isIgnored(name) && Buffer.byteLength(name) <= 255;
}

/** Equal for names that some file system takes for the same. */
export function folded(name: string): string {
  return name.normalize("NFD").toUpperCase().toLowerCase();
}

/** The names given out in one folder. */
export class Names {
  readonly #exact = new Set<string>();
  readonly #folded = new Set<string>();
  /** The last number tried for each name, so that many equal titles do not take quadratic time. */
  readonly #numbers = new Map<string, number>();

  /** Claims all the names as they are, or none. On Linux, imported names that differ only in case both stay. */
  keep(names: readonly string[]): boolean {
    const isTaken = (name: string): boolean =>
      process.platform === "linux" ? this.#exact.has(name) : this.#folded.has(folded(name));
    if (names.some(isTaken)) return false;
    for (const name of names) {
      this.#exact.add(name);
      this.#folded.add(folded(name));
    }
    return true;
  }

  /** Claims `stem`, or else `stem (2)` and so on, with each of the endings. */
  claim(stem: string, endings: readonly string[]): string {
    const key = folded(`${stem}/${endings}`);
    for (let number = this.#numbers.get(key) ?? 1; ; number++) {
      const name = number === 1 ? stem : `${stem} (${number})`;
      if (endings.some((ending) => this.#folded.has(folded(name + ending)))) continue;
      this.#numbers.set(key, number);
      this.keep(endings.map((ending) => name + ending));
      return name;
    }
  }
}
