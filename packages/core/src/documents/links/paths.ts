// How a link's target leads to a document. A document with the path `A/B` stands for the file `A/B.md`, and its
// children for the files in `A/B/`. Everything here is pure.
import { encodeStep, fileStem, followSteps, noteExtension, relativeSteps } from "../../common/link-paths.ts";
import type { InfoRow } from "../rows.ts";

/** What links know a document by. */
export interface LinkedNote {
  id: string;
  parentId: string;
  title: string;
  /** Its file's name, if that is not its title with `.md`. */
  fileName: string | undefined;
  aliases: string[];
  createdSeq: number;
}

/** Some notes, each with all its ancestors. */
export type LinkedNotes = ReadonlyMap<string, LinkedNote>;

export interface LinkTarget {
  /** A wikilink's target is a name. A Markdown link's is an address. */
  isWikilink: boolean;
  text: string;
}

/** The files that a link to a folder opens. */
const indexNames = ["index", "readme"];

export function toNote({
  id,
  parentId,
  title,
  metadata,
  createdSeq,
}: Pick<InfoRow, "id" | "parentId" | "title" | "metadata" | "createdSeq">): LinkedNote {
  const { fileName, aliases } = JSON.parse(metadata) as Record<string, unknown>;
  return {
    id,
    parentId,
    title,
    createdSeq,
    fileName: typeof fileName === "string" ? fileName : undefined,
    aliases: [aliases].flat().filter((alias) => typeof alias === "string"),
  };
}

/** Names that differ in letter case, or in how an accent is encoded, are one name. */
function foldName(name: string): string {
  return name.normalize().trim().toLowerCase();
}

/** Each name that the note answers to, folded, the strongest first. */
export function listNames(note: LinkedNote): string[] {
  // A target is read without its extension, so a title such as "README.md" answers without it too.
  const names = [fileStem(note), note.title, ...note.aliases, note.title.replace(noteExtension, "")];
  return [...new Set(names.map(foldName))];
}

/** The note's ancestors from the top, and then the note. */
export function listLineage(notes: LinkedNotes, id: string): LinkedNote[] {
  const lineage: LinkedNote[] = [];
  for (let note = notes.get(id); note && lineage.length <= notes.size; note = notes.get(note.parentId))
    lineage.unshift(note);
  return lineage;
}

function buildPath(notes: LinkedNotes, id: string): string[] {
  return listLineage(notes, id).map(fileStem);
}

/** An address is percent-encoded, and may have a query. */
function decodeTarget({ isWikilink, text }: LinkTarget): string {
  if (isWikilink) return text;
  return text
    .replace(/\?.*/, "")
    .replace(/(?:%[0-9a-f]{2})+/gi, (escapes) => new URLSearchParams(`x=${escapes}`).get("x") ?? escapes);
}

function splitTarget(target: LinkTarget): string[] {
  return decodeTarget(target).replace(noteExtension, "").split("/").map(foldName);
}

/** The names under which the document that a target leads to may be found. */
export function listTargetNames(target: LinkTarget): string[] {
  const steps = splitTarget(target);
  const last = steps.findLast((step) => step !== "") ?? "";
  if (steps.at(-1) === "" && !target.isWikilink) return [last, ...indexNames];
  // A title may hold a slash.
  return [...new Set([last, steps.join("/")])];
}

/** Resolves the links of any of `notes` among them. */
export class Resolver {
  readonly #notes: LinkedNotes;
  readonly #byName = new Map<string, LinkedNote[]>();

  constructor(notes: LinkedNotes) {
    this.#notes = notes;
    for (const note of notes.values()) {
      for (const name of listNames(note))
        if (!this.#byName.get(name)?.push(note)) this.#byName.set(name, [note]);
    }
  }

  /** The note at the path from the source's folder; else the nearest whose path ends with the target. */
  resolve(sourceId: string, target: LinkTarget, byPathOnly = false): LinkedNote | undefined {
    if (target.text === "") return this.#notes.get(sourceId);
    const steps = splitTarget(target);
    const folder = this.#foldedPath(sourceId).slice(0, -1);
    const named = listTargetNames(target).flatMap((name) => this.#byName.get(name) ?? []);
    const atPath = (path: readonly string[]): LinkedNote | undefined =>
      named.find((note) => this.#foldedPath(note.id).join("/") === path.join("/"));
    const path = followSteps(folder, steps);
    const opensFolder = steps.at(-1) === "";
    const exact =
      (opensFolder ? indexNames.map((name) => atPath([...path, name])).find(Boolean) : undefined) ??
      atPath(path);
    if (exact || byPathOnly || steps[0] === "." || steps[0] === "..") return exact;

    const wanted = steps.filter((step) => step !== "");
    const whole = wanted.join("/");
    const matches = named.flatMap((note) => {
      const above = this.#foldedPath(note.id).slice(0, -1);
      const names = listNames(note);
      const isAbove = `/${above.join("/")}`.endsWith(
        wanted
          .slice(0, -1)
          .map((step) => `/${step}`)
          .join(""),
      );
      const strength = names.includes(whole)
        ? names.indexOf(whole)
        : isAbove
          ? names.indexOf(wanted.at(-1) ?? "")
          : -1;
      const apart = above.findIndex((step, index) => step !== folder[index]);
      return strength < 0
        ? []
        : [{ note, strength, shared: apart < 0 ? above.length : apart, depth: above.length }];
    });
    matches.sort(
      (a, b) =>
        a.strength - b.strength ||
        b.shared - a.shared ||
        a.depth - b.depth ||
        a.note.createdSeq - b.note.createdSeq,
    );
    return matches[0]?.note;
  }

  /** A target that leads from the source to the note, in the style of the `old` one. Undefined if none can. */
  retarget(sourceId: string, old: LinkTarget, note: LinkedNote): string | undefined {
    const path = buildPath(this.#notes, note.id);
    const relative = relativeSteps(buildPath(this.#notes, sourceId).slice(0, -1), path);
    const dotted = relative[0] === ".." ? relative : [".", ...relative];
    const rooted = ["", ...path];
    const start = /^\.\.?\/|^\//.exec(old.text)?.[0];
    const choices =
      start === "/"
        ? [rooted]
        : start
          ? [dotted]
          : !old.isWikilink
            ? [relative]
            : old.text.includes("/")
              ? [path]
              : [path.slice(-1), path];
    const query = old.isWikilink ? "" : (/\?.*/.exec(old.text)?.[0] ?? "");
    const extension = noteExtension.exec(decodeTarget(old))?.[0] ?? "";
    return [...choices, dotted]
      .map((steps) => (old.isWikilink ? steps : steps.map(encodeStep)).join("/") + extension + query)
      .filter((text) => !(old.isWikilink && /[[\]|#^\n]/.test(text)))
      .find((text) => this.resolve(sourceId, { ...old, text }, !old.isWikilink)?.id === note.id);
  }

  #foldedPath(id: string): string[] {
    return buildPath(this.#notes, id).map(foldName);
  }
}
