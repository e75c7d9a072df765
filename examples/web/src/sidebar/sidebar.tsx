import { usePermissions, useWorkspace } from "@agent-docs/react";
import { Brain, Database, Library, Plus } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Link } from "wouter";
import { type Backend, basePaths } from "../backend/backend.ts";
import { libraryPath, type Open } from "../paths.ts";
import { Problem, useAction } from "../ui/action.tsx";
import { Brand } from "../ui/brand.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { SearchBox } from "../ui/search-box.tsx";
import { ImportButton, readNote } from "./import-button.tsx";
import { SearchResults } from "./search-results.tsx";
import { Tree } from "./tree.tsx";

interface Props {
  backend: Backend;
  openId: string | undefined;
  onOpen: Open;
}

const modes = [
  { mode: "server", label: "Server", title: "SQLite, over HTTP" },
  { mode: "browser", label: "Browser", title: "IndexedDB, in this browser" },
] as const;

export function Sidebar({ backend, openId, onOpen }: Props): ReactElement {
  const { documents } = useWorkspace();
  const [query, setQuery] = useState("");
  const { run, error } = useAction();

  const canWrite = usePermissions().data?.write;

  async function create(note = { title: "Untitled", content: "# Untitled\n" }): Promise<void> {
    const { id } = await documents.create(note);
    setQuery("");
    onOpen(id);
  }

  async function importFiles(files: File[]): Promise<void> {
    for (const note of await Promise.all(files.map(readNote))) await create(note);
  }

  return (
    <aside className="pane sidebar" aria-label="Sidebar">
      <header className="bar">
        <Brand />
        <span className="grow" />
        {canWrite && (
          <>
            <ImportButton onPick={(files) => run(() => importFiles(files))} />
            <IconButton icon={Plus} label="New document" onClick={() => run(create)} />
          </>
        )}
      </header>
      <SearchBox label="Search" value={query} onChange={setQuery} />
      <Problem error={error} />
      {query.trim() ? (
        <SearchResults query={query} onOpen={onOpen} />
      ) : (
        <Tree openId={openId} onOpen={onOpen} />
      )}
      <footer>
        <Link className="item" href={libraryPath()}>
          <Library /> Library
        </Link>
        <Link className="item" href={`${libraryPath()}?type=memory`}>
          <Brain /> Memories
        </Link>
        <div className="row storage">
          <Database />
          <nav className="segments grow" aria-label="Where the data is kept">
            {modes.map(({ mode, label, title }) => (
              <a key={mode} href={`${basePaths[mode]}/`} title={title} aria-current={mode === backend.mode}>
                {label}
              </a>
            ))}
          </nav>
        </div>
      </footer>
    </aside>
  );
}
