// Links between documents. markdown/links.ts finds them in a block, link-index.ts narrows the documents that can be
// at either end by their names, and paths.ts says where each link leads among those.
import type { Edit } from "../../api/edits.ts";
import type { DocumentLinks, IncomingLink, LinkEdits, Relocation } from "../../api/links.ts";
import { groupBy } from "../../common/group-by.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { refOf } from "../../markdown/ref.ts";
import { topOfTree } from "../places.ts";
import { findVisible, liveDocument } from "../rows.ts";
import { catchUpLinks, type FoundLink, lookUpNames, noteColumns, readLinks, toTarget } from "./link-index.ts";
import { type LinkedNote, listNames, listTargetNames, Resolver, toNote } from "./paths.ts";

/** Adds the documents that are live and visible, and their ancestors, to `notes`. */
async function loadNotes(
  snapshot: Snapshot,
  ids: readonly string[],
  notes: Map<string, LinkedNote>,
): Promise<void> {
  for (let wanted = ids; ; ) {
    const keys = [...new Set(wanted)].filter((id) => id !== "" && !notes.has(id)).map((id) => [id]);
    if (keys.length === 0) return;
    const [rows] = await snapshot.read([{ table: "documents", keys, columns: noteColumns }]);
    const found = (await findVisible(snapshot, rows)).filter(
      (row) => !row.deleted && row.type === "document",
    );
    for (const row of found) notes.set(row.id, toNote(row));
    wanted = found.map((row) => row.parentId);
  }
}

function describeLink({ block, link }: FoundLink): Omit<IncomingLink, "documentId" | "title"> {
  const { kind, target, anchor, alias, nodeId } = link;
  const inner = block.inner?.find(({ id }) => id === nodeId);
  return { ref: refOf(nodeId, block.source.slice(inner?.start, inner?.end)), kind, target, anchor, alias };
}

export async function readDocumentLinks(handle: Handle, id: string): Promise<DocumentLinks> {
  await catchUpLinks(handle);
  return handle.read(async (snapshot) => {
    const [row, links] = await Promise.all([liveDocument(snapshot, id), readLinks(snapshot, [id])]);
    const own = links.get(id) ?? [];
    const names = row.type === "document" ? listNames(toNote(row)) : [];
    const [named, linking] = await Promise.all([
      lookUpNames(snapshot, "named", [...names, ...own.flatMap((found) => listTargetNames(toTarget(found)))]),
      lookUpNames(snapshot, "links", names),
    ]);
    const notes = new Map<string, LinkedNote>();
    await loadNotes(snapshot, [id, ...named, ...linking], notes);
    const resolver = new Resolver(notes);
    const sources = linking
      .flatMap((source) => (source === id ? [] : (notes.get(source) ?? [])))
      .sort((a, b) => a.createdSeq - b.createdSeq);
    const theirs = await readLinks(
      snapshot,
      sources.map((source) => source.id),
    );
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
    let content = block.source;
    for (const found of inBlock.toSorted((a, b) => b.link.start - a.link.start)) {
      const { link } = found;
      const target = toTarget(found);
      const note = before.resolve(sourceId, target);
      // Only some tools look an address up by name, so one that was a true path must stay one.
      const wasPath = !target.isWikilink && before.resolve(sourceId, target, true) !== undefined;
      if (!note || after.resolve(sourceId, target, wasPath)?.id === note.id) continue;
      const text = after.retarget(sourceId, target, note);
      if (text !== undefined) content = content.slice(0, link.start) + text + content.slice(link.end);
    }
    if (content === block.source) return [];
    return [{ op: "update", ref: refOf(block.id, block.source), content, why: "Keeps links working" }];
  });
}

/** The edits that keep links working when a document is renamed or moved: links to it, into it and out of it. */
export async function planLinkEdits(handle: Handle, id: string, change: Relocation): Promise<LinkEdits[]> {
  await catchUpLinks(handle);
  return handle.read(async (snapshot) => {
    const row = await liveDocument(snapshot, id);
    if (row.type !== "document") return [];
    const now = toNote(row);
    const other: LinkedNote = {
      ...now,
      title: change.title ?? now.title,
      fileName: change.fileName === undefined ? now.fileName : (change.fileName ?? undefined),
      parentId: change.parentId === undefined ? now.parentId : (change.parentId ?? topOfTree(handle)),
    };
    const notes = new Map<string, LinkedNote>();
    const inside = [...((await snapshot.subtree(id)) ?? [])];
    await loadNotes(snapshot, [...inside, other.parentId], notes);
    const names = [other, ...inside.flatMap((each) => notes.get(each) ?? [])].flatMap(listNames);
    const linking = await lookUpNames(snapshot, "links", names);
    await loadNotes(snapshot, linking, notes);
    const links = await readLinks(
      snapshot,
      [...inside, ...linking].filter((each) => notes.has(each)),
    );
    const targets = [...links.values()].flat().flatMap((found) => listTargetNames(toTarget(found)));
    await loadNotes(snapshot, await lookUpNames(snapshot, "named", [...names, ...targets]), notes);

    const [current, changed] = [new Resolver(notes), new Resolver(new Map(notes).set(id, other))];
    const [before, after] = change.done ? [changed, current] : [current, changed];
    return Array.from(links, ([documentId, found]) => ({
      documentId,
      edits: mendLinks(documentId, found, before, after),
    })).filter(({ edits }) => edits.length > 0);
  });
}
