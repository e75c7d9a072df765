// Links between documents. markdown/links.ts finds them in a block, link-index.ts narrows the documents that can be
// at either end by their names, and paths.ts says where each link leads among those.
import type { Edit } from "../../api/edits.ts";
import type { DocumentLinks, IncomingLink, LinkEdits, Relocation } from "../../api/links.ts";
import { groupBy } from "../../common/group-by.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Block } from "../../markdown/block.ts";
import { refOf } from "../../markdown/ref.ts";
import { topOfTree } from "../places.ts";
import { liveDocument } from "../rows.ts";
import { catchUpLinks, type FoundLink, lookUpNames, readLinks, toTarget } from "./link-index.ts";
import { NoteLoader } from "./note-loader.ts";
import { type LinkedNote, listNames, listTargetNames, Resolver, toNote } from "./paths.ts";

type DescribedLink = Omit<IncomingLink, "documentId" | "title">;

/** Gives a function that describes links. It hashes each node once, however many links that holds. */
function linkDescriber(): (found: FoundLink) => DescribedLink {
  const refsByBlock = new Map<Block, Map<number, string>>();
  return ({ block, link: { kind, target, anchor, alias, nodeId } }) => {
    const refs =
      refsByBlock.get(block) ??
      new Map([
        [block.id, refOf(block.id, block.source)],
        ...(block.inner ?? []).map(
          ({ id, start, end }) => [id, refOf(id, block.source.slice(start, end))] as const,
        ),
      ]);
    refsByBlock.set(block, refs);
    return { ref: refs.get(nodeId) as string, kind, target, anchor, alias };
  };
}

export async function readDocumentLinks(handle: Handle, id: string): Promise<DocumentLinks> {
  return handle.read(async (snapshot) => {
    const [row, links] = await Promise.all([
      liveDocument(snapshot, id),
      readLinks(snapshot, [id]),
      catchUpLinks(handle),
    ]);
    const loader = new NoteLoader(snapshot);
    const own = links.get(id) ?? [];
    const names = row.type === "document" ? listNames(toNote(row)) : [];
    const [named, linking] = await Promise.all([
      lookUpNames(snapshot, "named", [...names, ...own.flatMap((found) => listTargetNames(toTarget(found)))]),
      lookUpNames(snapshot, "links", names),
      loader.load([id, row.parentId]),
    ]);
    const others = linking.filter((source) => source !== id);
    const [theirs] = await Promise.all([readLinks(snapshot, others), loader.load([...named, ...others])]);
    const notes = await loader.finish();
    const resolver = new Resolver(notes);
    const describeLink = linkDescriber();
    const sources = others
      .flatMap((source) => notes.get(source) ?? [])
      .sort((a, b) => a.createdSeq - b.createdSeq);
    return {
      outgoing: own.map((found) => {
        const note = resolver.resolve(id, toTarget(found));
        return { ...describeLink(found), documentId: note?.id ?? null, title: note?.title ?? null };
      }),
      incoming: sources.flatMap((source) =>
        (theirs.get(source.id) ?? [])
          .filter((found) => resolver.resolve(source.id, toTarget(found))?.id === id)
          .map((found) => ({
            ...describeLink(found),
            documentId: source.id,
            title: source.title,
          })),
      ),
    };
  });
}

/** One edit for each block in which a link would no longer lead where it did. */
function mendLinks(sourceId: string, links: FoundLink[], before: Resolver, after: Resolver): Edit[] {
  return [...groupBy(links, ({ block }) => block)].flatMap(([block, inBlock]): Edit[] => {
    let content = "";
    let copied = 0;
    for (const found of inBlock.toSorted((a, b) => a.link.start - b.link.start)) {
      const { link } = found;
      const target = toTarget(found);
      const note = before.resolve(sourceId, target);
      // Only some tools look an address up by name, so one that was a true path must stay one.
      const wasPath = !target.isWikilink && before.resolve(sourceId, target, true) !== undefined;
      if (!note || after.resolve(sourceId, target, wasPath)?.id === note.id) continue;
      const text = after.retarget(sourceId, target, note);
      if (text === undefined) continue;
      content += block.source.slice(copied, link.start) + text;
      copied = link.end;
    }
    content += block.source.slice(copied);
    if (content === block.source) return [];
    return [{ op: "update", ref: refOf(block.id, block.source), content, why: "Keeps links working" }];
  });
}

/** The edits that keep links working when a document is renamed or moved: links to it, into it and out of it. */
export async function planLinkEdits(handle: Handle, id: string, change: Relocation): Promise<LinkEdits[]> {
  return handle.read(async (snapshot) => {
    const [row, subtree = []] = await Promise.all([
      liveDocument(snapshot, id),
      snapshot.subtree(id),
      catchUpLinks(handle),
    ]);
    if (row.type !== "document") return [];
    const now = toNote(row);
    const other: LinkedNote = {
      ...now,
      title: change.title ?? now.title,
      fileName: change.fileName === undefined ? now.fileName : (change.fileName ?? undefined),
      parentId: change.parentId === undefined ? now.parentId : (change.parentId ?? topOfTree(handle)),
    };
    const loader = new NoteLoader(snapshot);
    const { notes } = loader;
    const inside = [...subtree];
    const loading = loader.load([...inside, now.parentId, other.parentId]);
    // A document with no children has all its names already.
    if (inside.length > 1) await loading;
    const names = [now, other, ...inside.flatMap((each) => notes.get(each) ?? [])].flatMap(listNames);
    const [linking] = await Promise.all([lookUpNames(snapshot, "links", names), loading]);
    const [found] = await Promise.all([readLinks(snapshot, [...inside, ...linking]), loader.load(linking)]);
    const links = [...found].filter(([source, own]) => notes.has(source) && own.length > 0);
    if (links.length === 0) return [];
    const targets = links.flatMap(([, own]) => own.flatMap((link) => listTargetNames(toTarget(link))));
    const [named] = await Promise.all([
      lookUpNames(snapshot, "named", [...names, ...targets]),
      loader.load(),
    ]);
    await loader.load(named);
    await loader.finish();

    const [current, changed] = [new Resolver(notes), new Resolver(new Map(notes).set(id, other))];
    const [before, after] = change.done ? [changed, current] : [current, changed];
    return links
      .map(([documentId, own]) => ({ documentId, edits: mendLinks(documentId, own, before, after) }))
      .filter(({ edits }) => edits.length > 0);
  });
}
