import type { VersionInfo } from "@agent-docs/core";
import { useHistory, usePermissions, useWorkspaceQuery } from "@agent-docs/react";
import { type ReactElement, useState } from "react";
import { Problem, useAction } from "../ui/action.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Diff } from "../ui/diff.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Pager } from "../ui/pager.tsx";
import { Time } from "../ui/time.tsx";

/** Versions that are shown as one, from the `first` to the `last`. */
interface Burst {
  first: VersionInfo;
  last: VersionInfo;
}

/** The longest pause, in milliseconds, within one burst of typing. */
const maxPause = 2 * 60_000;

const isTyping = ({ byAgent, proposalId, changed }: VersionInfo): boolean =>
  !byAgent && proposalId === null && changed.join() === "content";

/** Newest first, as the versions are. */
function groupBursts(versions: readonly VersionInfo[], showsAll: boolean): Burst[] {
  const bursts: Burst[] = [];
  for (const version of versions) {
    const later = bursts.at(-1);
    const isClose =
      later?.first.actor === version.actor && Date.parse(later.first.at) - Date.parse(version.at) < maxPause;
    if (!showsAll && isClose && isTyping(version) && isTyping(later.first)) later.first = version;
    else bursts.push({ first: version, last: version });
  }
  return bursts;
}

export function HistoryDialog({ id, onClose }: { id: string; onClose(): void }): ReactElement {
  const history = useHistory(id, { pageSize: 200 });
  const canWrite = usePermissions().data?.write;
  const [showsAll, setShowsAll] = useState(false);
  const bursts = groupBursts(history.items, showsAll);
  const oldest = (history.newest ?? 1) - (history.data?.total ?? 1) + 1;
  const span = ({ first, last }: Burst): { from: number; to: number } => ({
    from: Math.max(oldest, first.version - 1),
    to: last.version,
  });
  const [picked, setPicked] = useState<{ from: number; to: number }>();
  const shown = picked ?? (bursts[0] && span(bursts[0]));
  const { run, error } = useAction();

  async function revert(to: number): Promise<void> {
    const { version } = await history.revert(to);
    setPicked({ from: version - 1, to: version });
  }

  return (
    <Dialog title="History" shape="wide" onClose={onClose}>
      <div className="history">
        <div className="scroll versions">
          {bursts.map((burst) => {
            const { version, at, actor, byAgent } = burst.last;
            const saves = version - burst.first.version + 1;
            return (
              <button
                key={version}
                type="button"
                className="entry"
                aria-current={version === shown?.to}
                onClick={() => setPicked(span(burst))}
              >
                <span className="row">
                  <strong className="grow">Version {version}</strong>
                  <span className="badge" data-tone={byAgent ? "accent" : undefined}>
                    {byAgent ? "Agent" : actor}
                  </span>
                </span>
                <span className="muted">
                  <Time at={at} />
                  {saves > 1 && ` · ${saves} saves`}
                </span>
              </button>
            );
          })}
          <Pager list={history} />
        </div>
        {shown && (
          <section className="scroll padded stack" aria-label="Version">
            <label className="row caption">
              Changes in version {shown.to}, compared with version
              <input
                key={shown.to}
                type="number"
                aria-label="Compared with"
                min={oldest}
                max={history.newest}
                required
                defaultValue={shown.from}
                onChange={({ target }) =>
                  target.validity.valid && setPicked({ ...shown, from: target.valueAsNumber })
                }
              />
            </label>
            <Comparison id={id} {...shown} />
          </section>
        )}
      </div>
      <Problem error={error ?? history.error} />
      <footer className="row end">
        <label className="row grow muted">
          <input type="checkbox" checked={showsAll} onChange={() => setShowsAll(!showsAll)} />
          Show every save
        </label>
        {canWrite && (
          <button
            type="button"
            className="primary"
            title="A revert adds a version, so nothing is lost."
            disabled={shown?.to === history.newest}
            onClick={() => shown && run(() => revert(shown.to))}
          >
            Revert to this version
          </button>
        )}
      </footer>
    </Dialog>
  );
}

function Comparison({ id, from, to }: { id: string; from: number; to: number }): ReactElement {
  const { data, error } = useWorkspaceQuery(
    {
      key: ["comparison", id, from, to],
      load: ({ history }) => Promise.all([history.get(id, to), history.diff(id, from, to)]),
      concerns: () => false,
    },
    { series: id },
  );
  const [whole, diff] = data ?? [];
  const spans = diff?.changes.flatMap((change, index) => [
    ...(index > 0 ? [{ kind: "same" as const, text: "\n\n" }] : []),
    ...change.spans,
  ]);
  return (
    <>
      <Problem error={error} />
      {spans && (
        <div className="card">
          {spans.length > 0 ? <Diff spans={spans} /> : <span className="muted">The text is the same.</span>}
        </div>
      )}
      <h3 className="caption">The document at this version</h3>
      {whole && <Markdown text={whole.content} />}
    </>
  );
}
