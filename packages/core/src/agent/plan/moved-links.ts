// Links follow text that moves to another document: its relative addresses are written from the new folder, and a
// link to one of its headings leads to the new document. A document with the path `A/B` stands for the file `A/B.md`.
import type { DocumentNode } from "../../api/edits.ts";
import type { OutgoingLink } from "../../api/links.ts";
import type { RequestPart } from "../../api/proposals.ts";
import type { Workspace } from "../../api/workspace.ts";
import { groupBy } from "../../common/group-by.ts";
import { encodeStep, fileStem, followSteps, noteExtension, relativeSteps } from "../../common/link-paths.ts";
import { findLinks, type SourceLink } from "../../markdown/links.ts";
import { withDescendants } from "../output/text-page.ts";

/** A document's id, or a child that is yet to be made. */
export type Home = string | { parentId: string; title: string };

/** Text that leaves its document. */
export interface Departure {
  fromId: string;
  to: Home;
  nodes: readonly DocumentNode[];
  /** The document goes with its text, so every link to it follows. */
  isWhole?: boolean;
}

type Source = Pick<DocumentNode, "type" | "markdown">;

/** Besides its headings, text names places by `{#name}`, `^name` and HTML's `id` or `name`. */
const namedPlace = /\{#([^\s}]+)\}|\s\^([\w-]+)$|\b(?:id|name)="([^"]+)"/gm;

/** Alike for a heading's text and its slug, in any tool's spelling. Of `A#B`, the last is meant. */
function foldAnchor(anchor: string): string {
  const decoded = new URLSearchParams(`x=${anchor.replaceAll("&", "")}`).get("x") ?? "";
  return decoded.toLowerCase().replace(/.*#(?=\S)|[^\p{L}\p{N}]/gu, "");
}

/** The folded names of the places that leave. A heading's text may stand twice: the second is `name-1`. */
async function listAnchors({ fromId, nodes }: Departure, { documents }: Workspace): Promise<string[]> {
  const named = nodes.flatMap(({ markdown }) => [...markdown.matchAll(namedPlace)]);
  const leaving = new Set(nodes.filter(({ type }) => type === "heading").map(({ id }) => id));
  const outline = leaving.size > 0 ? await documents.outline(fromId) : [];
  return [
    ...named.map((match) => foldAnchor(match.slice(1).join(""))),
    ...[...groupBy(outline, ({ text }) => foldAnchor(text.replaceAll("#", "")))].flatMap(([name, alike]) =>
      alike.flatMap(({ id }, index) => (leaving.has(id) ? name + (index || "") : [])),
    ),
  ];
}

/** Rewrites links for all the departures of one call. */
export class MovedLinks {
  readonly #workspace: Workspace;
  readonly #anchors = new Map<Departure, Set<string>>();
  /** The links that start or end in a document that text leaves, by `${fromId} ${target}`. */
  readonly #leadsTo = new Map<string, string | null>();
  readonly #links: { fromId: string; toId: string | null; ref: string; anchor: string | null }[] = [];
  readonly #paths = new Map<string, Promise<string[]>>();

  private constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  static async load(departures: readonly Departure[], workspace: Workspace): Promise<MovedLinks> {
    const moved = new MovedLinks(workspace);
    // Only text that may hold a link, or a place that one leads to, needs the link index.
    const linked = departures.filter(
      ({ nodes, isWhole }) =>
        isWhole || nodes.some((node) => node.type === "heading" || /[[^]|="/.test(node.markdown)),
    );
    for (const [id, own] of groupBy(linked, ({ fromId }) => fromId)) {
      const [{ outgoing, incoming }] = await Promise.all([
        workspace.documents.links(id),
        ...own.map(async (one) => moved.#anchors.set(one, new Set(await listAnchors(one, workspace)))),
      ]);
      for (const link of outgoing) moved.#add(id, link.documentId, link);
      for (const link of incoming) moved.#add(link.documentId, id, link);
    }
    return moved;
  }

  /** Text of the document `fromId`, as it should read in `home`. */
  async rewrite({ type, markdown }: Source, fromId: string, home: Home): Promise<string> {
    const links = findLinks({ id: 0, type, source: markdown, gap: "" });
    const pieces = links.map(async (link, index) => {
      const before = markdown.slice(links[index - 1]?.end ?? 0, link.start);
      const isWikilink = before.trimEnd().endsWith("[[");
      return before + ((await this.#retarget(link, isWikilink, fromId, home)) ?? link.target);
    });
    return (await Promise.all(pieces)).join("") + markdown.slice(links.at(-1)?.end ?? 0);
  }

  /** The edits for links that stay where they are and lead to what leaves. Those in `skipped` documents are left. */
  async mendOthers(skipped: ReadonlySet<string | undefined>): Promise<RequestPart[]> {
    const broken = this.#links.filter(
      ({ fromId, toId, anchor }) => !skipped.has(fromId) && this.#findDeparture(toId, anchor),
    );
    const parts = [...groupBy(broken, ({ fromId }) => fromId)].map(async ([id, links]) => {
      const found = await this.#workspace.documents.findNodes(id, [...new Set(links.map(({ ref }) => ref))]);
      const holders = found.filter((node) => node !== null);
      const leaving = [...this.#anchors.keys()].flatMap(({ fromId, nodes }) => (fromId === id ? nodes : []));
      const gone = new Set(withDescendants(leaving).map((node) => node.id));
      // Edits may not overlap, so an item is rewritten with the one that holds it.
      const held = new Set(holders.flatMap((node) => withDescendants(node.children)).map((node) => node.id));
      const edits = holders
        .filter((node) => !held.has(node.id) && !withDescendants([node]).some((one) => gone.has(one.id)))
        .map(async (node) => {
          const content = await this.rewrite(node, id, id);
          return content === node.markdown
            ? []
            : { op: "update" as const, ref: node.ref, content, why: "Keeps links working" };
        });
      return { id, what: (await Promise.all(edits)).flat() };
    });
    return (await Promise.all(parts)).filter(({ what }) => what.length > 0);
  }

  #add(fromId: string, toId: string | null, { ref, target, anchor }: OutgoingLink): void {
    this.#leadsTo.set(`${fromId} ${target}`, toId);
    this.#links.push({ fromId, toId, ref, anchor });
  }

  #findDeparture(docId: string | null | undefined, anchor: string | null): Departure | undefined {
    for (const [departure, anchors] of this.#anchors) {
      if (departure.fromId === docId && (departure.isWhole || (anchor && anchors.has(foldAnchor(anchor)))))
        return departure;
    }
    return undefined;
  }

  /** The steps from the top of the tree down to the document's own. */
  async #readPath(home: Home): Promise<string[]> {
    if (typeof home !== "string") return [...(await this.#readPath(home.parentId)), home.title];
    const path =
      this.#paths.get(home) ??
      this.#workspace.documents
        .info(home)
        .then(async ({ parentId, title, metadata: { fileName } }) => [
          ...(parentId === null ? [] : await this.#readPath(parentId)),
          fileStem({ title, fileName: typeof fileName === "string" ? fileName : undefined }),
        ]);
    this.#paths.set(home, path);
    return path;
  }

  /** Undefined if the link holds as it is written. */
  async #retarget(
    { target, anchor }: SourceLink,
    isWikilink: boolean,
    fromId: string,
    home: Home,
  ): Promise<string | undefined> {
    const toId = this.#leadsTo.get(`${fromId} ${target}`);
    const movedTo = this.#findDeparture(toId, anchor)?.to;
    const isDotted = /^\.\.?\//.test(target);
    const isRooted = target.startsWith("/");
    const holdsAnywhere = target === "" ? anchor === "" : isRooted || (isWikilink && !isDotted);
    if (!movedTo && (home === fromId || holdsAnywhere)) return undefined;
    if (movedTo === home && anchor !== null) return "";

    // An address that is no path may still lead to a document by its name.
    const to = movedTo ?? (isDotted || target.endsWith("/") ? undefined : toId);
    const spell = async (one: Home): Promise<string[]> =>
      (await this.#readPath(one)).map((step) => (isWikilink ? step : encodeStep(step)));
    const [from, at, path] = await Promise.all([spell(fromId), spell(home), to && spell(to)]);
    const [oldFolder, folder] = [from.slice(0, -1), at.slice(0, -1)];
    if (!movedTo && target !== "" && oldFolder.join("/") === folder.join("/")) return undefined;
    const ending = path
      ? (noteExtension.exec(target)?.[0] ?? (target || isWikilink ? "" : ".md"))
      : (/\/$/.exec(target)?.[0] ?? "");
    if (path && (isRooted || isWikilink)) {
      const text = (isRooted ? "/" : "") + path.join("/") + ending;
      return isWikilink && /[[\]|#^]/.test(text) ? undefined : text;
    }
    const steps = relativeSteps(folder, path || followSteps(oldFolder, target.split("/")));
    return (isDotted && steps[0] !== ".." ? "./" : "") + steps.join("/") + ending;
  }
}
