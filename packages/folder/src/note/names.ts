// From a file's name to a title, and back.
import { baseName, isIgnored, stem } from "../paths.ts";

/** Room is left for a number, an id and an extension within the 255 bytes that file systems allow. */
const maxStemBytes = 200;

/** Notion ends each exported name with the page's id. */
const notionId = /(?<=\S) [0-9a-f]{32}$/;
/** Logseq writes `/` as `___`, and percent-encodes what else a name cannot hold. */
const logseqEscape = /(?<=[^_])___(?=[^_])|%(?:2[235AEF]|3[ACEF]|5[CF]|7C)/g;
/** WSL and Cygwin store a character that Windows forbids 0xF000 higher. */
const windowsEscape = /[\uf022\uf02a\uf03a\uf03c\uf03e\uf03f\uf07c]/g;

/** The title as a person would type it. macOS may store an accent apart from its letter. */
export function titleFromPath(path: string): string {
  const title = stem(path)
    .replace(notionId, "")
    .replace(logseqEscape, (found) => (found === "___" ? "/" : decodeURIComponent(found)))
    .replace(windowsEscape, (found) => String.fromCharCode(found.charCodeAt(0) - 0xf000));
  return title.normalize("NFC").trim() || baseName(path).trim() || "_";
}

/** A title as one visible file name, without an extension, that Windows, macOS and Linux all take. */
export function safeStem(title: string): string {
  const cleaned = title.replace(/[\p{Cc}\p{Bidi_Control}<>:"/\\|?*]/gu, "_").trim();
  const { read } = new TextEncoder().encodeInto(cleaned, new Uint8Array(maxStemBytes));
  const cut = cleaned.slice(0, read).replace(/[. ]$/, "_");
  const device = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;
  return cut === "" || device.test(cut) || isIgnored(cut) ? `_${cut}` : cut;
}

/** Whether a name can be written here. It may come from metadata, which anyone may have changed. */
export function isWritable(name: string): boolean {
  if (process.platform === "win32")
    return name.slice(0, 50) === safeStem(name).slice(0, 50) && !/[<>:"\\|?*]/.test(name);
  return /^[^/\0]+$/.test(name) && !isIgnored(name) && Buffer.byteLength(name) <= 255;
}

/**
 * The stem of `path` once its document is renamed, in the manner of the old one. A name that never was the title,
 * such as a page's address on a site, stays.
 */
export function renameStem(path: string, oldTitle: string, title: string): string {
  const old = stem(path);
  if (title === oldTitle) return old;
  const wasTitle =
    titleFromPath(path) === oldTitle || [old, old.replace(/( \(\d+\))+$/, "")].includes(safeStem(oldTitle));
  if (!wasTitle) return old;
  const escaped = (found: string): string =>
    found === "/" ? "___" : `%${found.charCodeAt(0).toString(16).toUpperCase()}`;
  const written = old.search(logseqEscape) < 0 ? title : title.replace(/[<>:"/\\|?*#]/g, escaped);
  return safeStem(written) + (notionId.exec(old)?.[0] ?? "");
}
