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
import { matchAnchors } from "./anchors.ts";
import { listEdits } from "./body-writes.ts";
import { readNamedNodes } from "./sections.ts";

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

/** An address that a site's build fills in, such as `{{site.url}}/a` or `@/a.png`. */
const placeholder = /^[{$]|^[@~]\//;

/** Rewrites links for all the departures of one call. It starts to read them at once. */
export class MovedLinks {
  readonly #workspace: Workspace;
  readonly #loaded: Promise<void>;
  /** For each departure, whether an anchor leads into it. */
  readonly #anchors = new Map<Departure, (anchor: string) => boolean>();
  /** The links that start or end in a document that text leaves, by `${fromId} ${target}`. */
  readonly #leadsTo = new Map<string, string | null>();
  readonly #links: { fromId: string; toId: string | null; ref: string; anchor: string | null }[] = [];
  readonly #paths = new Map<string, Promise<string[]>>();
  readonly #sharedNames = new Map<string, Promise<boolean>>();

  constructor(departures: readonly Departure[], workspace: Workspace) {
    this.#workspace = workspace;
    this.#loaded = this.#load(departures);
    // The call may be refused before anything waits for this.
    this.#loaded.catch(() => {});
  }

  /** Text of the document `fromId`, as it should read in `home`. */
  async rewrite({ type, markdown }: Source, fromId: string, home: Home): Promise<string> {
    await this.#loaded;
    const links = findLinks({ id: 0, type, source: markdown, gap: "" });
    const pieces = links.map(async (link, index) => {
      const before = markdown.slice(links[index - 1]?.end ?? 0, link.start);
      const isWikilink = before.trimEnd().endsWith("[[");
      return before + ((await this.#retarget(link, isWikilink, fromId, home)) ?? link.target);
    });
    return (await Promise.all(pieces)).join("") + markdown.slice(links.at(-1)?.end ?? 0);
  }

  /** The edits for links that stay where they are and lead to what leaves. A node that `planned` changes is left. */
  async mendOthers(planned: readonly RequestPart[]): Promise<RequestPart[]> {
    await this.#loaded;
    const broken = this.#links.filter(
      ({ fromId, toId, anchor }) => !this.#findDeparture(fromId, null) && this.#findDeparture(toId, anchor),
    );
    const parts = [...groupBy(broken, ({ fromId }) => fromId)].map(async ([id, links]) => {
      const rewrites = listEdits(planned, id).filter(({ op }) => !op.startsWith("insert"));
      const [found, named] = await Promise.all([
        this.#workspace.documents.findNodes(id, [...new Set(links.map(({ ref }) => ref))]),
        readNamedNodes(id, rewrites, this.#workspace),
      ]);
      const changed = new Set(withDescendants(named).map((node) => node.id));
      const sought = rewrites.flatMap((edit) => ("find" in edit && edit.ref === undefined ? edit.find : []));
      const holders = found
        .filter((node) => node !== null)
        .filter((node) => !withDescendants([node]).some((one) => changed.has(one.id)))
        .filter(({ markdown }) => !sought.some((text) => markdown.includes(text)));
      // Edits may not overlap, so an item is rewritten with the one that holds it.
      const held = new Set(holders.flatMap((node) => withDescendants(node.children)).map((node) => node.id));
      const edits = holders
        .filter((node) => !held.has(node.id))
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

  async #load(departures: readonly Departure[]): Promise<void> {
    const { documents } = this.#workspace;
    // Only text that may hold a link, or a place that one leads to, needs the link index.
    const linked = departures.filter(
      ({ nodes, isWhole }) =>
        isWhole || nodes.some((node) => node.type === "heading" || /[[^]|="|\{#/.test(node.markdown)),
    );
    for (const [id, own] of groupBy(linked, ({ fromId }) => fromId)) {
      const [links, outline] = await Promise.all([
        documents.links(id),
        documents.outline(id),
        // Most links need these, and here they cost no wait.
        ...[id, ...own.map(({ to }) => to)].map((home) => this.#readPath(home)),
      ]);
      for (const one of own) this.#anchors.set(one, matchAnchors(one.nodes, outline));
      for (const link of links.outgoing) this.#add(id, link.documentId, link);
      for (const link of links.incoming) this.#add(link.documentId, id, link);
    }
  }

  #add(fromId: string, toId: string | null, { ref, target, anchor }: OutgoingLink): void {
    this.#leadsTo.set(`${fromId} ${target}`, toId);
    this.#links.push({ fromId, toId, ref, anchor });
  }

  #findDeparture(docId: string | null | undefined, anchor: string | null): Departure | undefined {
    for (const [departure, leadsInto] of this.#anchors) {
      if (departure.fromId === docId && (departure.isWhole || (anchor && leadsInto(anchor))))
        return departure;
    }
    return undefined;
  }

  /** A wikilink leads to the nearest document of its name, so from another folder it may lead to a namesake. */
  #isShared(name: string): Promise<boolean> {
    const isShared =
      this.#sharedNames.get(name) ??
      this.#workspace.documents.findByTitle(name, { exact: true }).then(({ total }) => total > 1);
    this.#sharedNames.set(name, isShared);
    return isShared;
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
    const isName = isWikilink && !isDotted && target !== "";
    const holdsAnywhere =
      target === "" ? anchor === "" : isRooted || (isName ? !toId : placeholder.test(target));
    if (!movedTo && (home === fromId || holdsAnywhere)) return undefined;
    if (movedTo === home && anchor !== null) return "";

    const spell = async (one: Home): Promise<string[]> =>
      (await this.#readPath(one)).map((step) => (isWikilink ? step : encodeStep(step)));
    const [from, at] = await Promise.all([spell(fromId), spell(home)]);
    const [oldFolder, folder] = [from.slice(0, -1), at.slice(0, -1)];
    if (!movedTo && target !== "" && oldFolder.join("/") === folder.join("/")) return undefined;
    if (!movedTo && isName && !(await this.#isShared(target))) return undefined;
    // An address that is no path may still lead to a document by its name.
    const to = movedTo ?? (isDotted || target.endsWith("/") ? undefined : toId);
    const path = to && (await spell(to));
    const ending = path
      ? (noteExtension.exec(target)?.[0] ?? (target || isWikilink ? "" : ".md"))
      : (/\/$/.exec(target)?.[0] ?? "");
    if (path && (isRooted || isWikilink)) {
      const text = (isRooted ? "/" : "") + path.join("/") + ending;
      return isWikilink && /[[\]|#^]/.test(text) ? undefined : text;
    }
    const steps = relativeSteps(folder, path || followSteps(oldFolder, target.split("/")));
    const isHere = steps.length === 0 || (isDotted && steps[0] !== "..");
    return (isHere ? [".", ...steps] : steps).join("/") + ending;
  }
}
