import { useDocuments, usePermissions } from "@agent-docs/react";
import { Brain, FileText, Pin } from "lucide-react";
import { type ReactElement, useEffect, useRef } from "react";
import { Link, useSearchParams } from "wouter";
import { libraryPath } from "../paths.ts";
import { Problem, useAction } from "../ui/action.tsx";
import { DeleteButton } from "../ui/delete-button.tsx";
import { Empty } from "../ui/empty.tsx";
import { Pager } from "../ui/pager.tsx";
import { SearchBox } from "../ui/search-box.tsx";
import { Time } from "../ui/time.tsx";

const tabs = [
  { label: "All", type: undefined },
  { label: "Documents", type: "document" },
  { label: "Memories", type: "memory" },
] as const;

/** Its filters and its page live in the URL, so a link or a reload shows the same list. */
export function LibraryList(): ReactElement {
  const [filters, setFilters] = useSearchParams();
  const type = tabs.find((tab) => tab.type === filters.get("type"))?.type;
  const keyword = filters.get("q") ?? "";
  const deleted = filters.has("deleted");
  const page = Math.max(Number.parseInt(filters.get("page") ?? "", 10) || 1, 1);
  const list = useDocuments({ type, keyword, deleted, page });
  const setPage = (next: number): void => filter("page", next > 1 ? String(next) : undefined);
  const canWrite = usePermissions().data?.write;
  const { run, error } = useAction();
  // Coming back from an item, the keyboard carries on from here.
  const selectedTab = useRef<HTMLButtonElement>(null);
  useEffect(() => selectedTab.current?.focus(), []);
  // The last page may have emptied.
  useEffect(() => {
    if (list.data && !list.loading && page > list.pageCount) setPage(list.pageCount);
  });
  const panel = useRef<HTMLDivElement>(null);

  async function restore(id: string): Promise<void> {
    await list.restore(id);
    panel.current?.focus();
  }

  function filter(name: string, value: string | undefined): void {
    const next = new URLSearchParams(filters);
    next.delete("page");
    if (value) next.set(name, value);
    else next.delete(name);
    setFilters(next, { replace: true });
  }

  return (
    <>
      <div className="padded stack">
        <div className="segments" role="tablist" aria-label="Kind">
          {tabs.map((tab) => (
            <button
              key={tab.label}
              type="button"
              role="tab"
              ref={tab.type === type ? selectedTab : undefined}
              aria-selected={tab.type === type}
              onClick={() => filter("type", tab.type)}
            >
              {tab.label}
            </button>
          ))}
        </div>
        <SearchBox label="Search the library" value={keyword} onChange={(value) => filter("q", value)} />
      </div>
      <Problem error={error ?? list.error} />
      <div ref={panel} tabIndex={-1} className="scroll" role="tabpanel" aria-busy={list.loading}>
        {list.data?.total === 0 && <Empty title={keyword ? "Nothing matches" : "Nothing here yet"} />}
        <ul className="library">
          {list.items.map((item) => {
            const label = (
              <>
                <strong className="clip">{item.title}</strong>
                {item.summary !== item.title && <span className="muted excerpt">{item.summary}</span>}
                <small className="row muted">
                  <Time at={item.updatedAt} /> {item.pinned && <Pin aria-label="Pinned" />}
                  {item.expiresAt && Date.parse(item.expiresAt) <= Date.now() && (
                    <span className="badge">Expired</span>
                  )}
                </small>
              </>
            );
            return (
              <li key={item.id} className="row">
                <span className="tile" data-type={item.type} title={item.type}>
                  {item.type === "memory" ? <Brain /> : <FileText />}
                </span>
                {item.deletedAt ? (
                  <>
                    <div className="entry grow">{label}</div>
                    <button type="button" disabled={!canWrite} onClick={() => run(() => restore(item.id))}>
                      Restore
                    </button>
                  </>
                ) : (
                  <>
                    <Link className="entry grow" href={`${libraryPath(item.id)}${location.search}`}>
                      {label}
                    </Link>
                    <DeleteButton item={item} />
                  </>
                )}
              </li>
            );
          })}
        </ul>
      </div>
      <footer className="row">
        <label className="row grow muted">
          <input
            type="checkbox"
            checked={deleted}
            onChange={() => filter("deleted", deleted ? undefined : "1")}
          />
          Show deleted
        </label>
        <Pager list={{ ...list, setPage }} />
      </footer>
    </>
  );
}
