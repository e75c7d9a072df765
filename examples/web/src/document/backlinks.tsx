import { useLinks } from "@agent-docs/react";
import type { ReactElement } from "react";
import type { Open } from "../paths.ts";

export function Backlinks({ id, onOpen }: { id: string; onOpen: Open }): ReactElement | null {
  const incoming = useLinks(id).data?.incoming ?? [];
  const firsts = [...Map.groupBy(incoming, ({ documentId }) => documentId).values()].flatMap((links) =>
    links.slice(0, 1),
  );
  if (firsts.length === 0) return null;
  return (
    <nav className="row backlinks" aria-label="Linked from">
      <span className="caption">Linked from</span>
      {firsts.map(({ documentId, title, ref }) => (
        <button key={documentId} type="button" className="link" onClick={() => onOpen(documentId, ref)}>
          {title}
        </button>
      ))}
    </nav>
  );
}
