import { useHistory, useWorkspaceQuery } from "@agent-docs/react";
import { type ReactElement, useState } from "react";
import { Problem, useAction } from "../ui/action.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Diff } from "../ui/diff.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Pager } from "../ui/pager.tsx";
import { Time } from "../ui/time.tsx";

export function HistoryDialog({ id, onClose }: { id: string; onClose(): void }): ReactElement {
  const history = useHistory(id);
  const newest = history.data?.total;
  const [picked, setPicked] = useState<number>();
  const shown = picked ?? newest;
  const { run, busy, error } = useAction();

  return (
    <Dialog title="History" shape="wide" onClose={onClose}>
      <div className="history">
        <div className="scroll versions">
          {history.items.map(({ version, at, actor, byAgent }) => (
            <button
              key={version}
              type="button"
              className="entry"
              aria-current={version === shown}
              onClick={() => setPicked(version)}
            >
              <span className="row">
                <strong className="grow">Version {version}</strong>
                <span className="badge" data-tone={byAgent ? "accent" : undefined}>
                  {byAgent ? "Agent" : actor}
                </span>
              </span>
              <span className="muted">
                <Time at={at} />
              </span>
            </button>
          ))}
          <Pager list={history} />
        </div>
        {shown && <VersionView id={id} version={shown} />}
      </div>
      <Problem error={error ?? history.error} />
      <footer className="row end">
        <span className="grow muted">A revert adds a version, so nothing is lost.</span>
        <button
          type="button"
          className="primary"
          disabled={busy || shown === newest}
          onClick={() => shown && run(() => history.revert(shown).then(() => setPicked(undefined)))}
        >
          Revert to this version
        </button>
      </footer>
    </Dialog>
  );
}

function VersionView({ id, version }: { id: string; version: number }): ReactElement {
  const { data, error } = useWorkspaceQuery(
    {
      key: ["version", id, version],
      load: ({ history }) =>
        Promise.all([history.get(id, version), history.diff(id, Math.max(1, version - 1), version)]),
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
    <section className="scroll padded stack" aria-label="Version">
      <Problem error={error} />
      {spans && spans.length > 0 && (
        <>
          <h3 className="caption">What changed</h3>
          <div className="card">
            <Diff spans={spans} />
          </div>
        </>
      )}
      <h3 className="caption">The document at this version</h3>
      {whole && <Markdown text={whole.content} />}
    </section>
  );
}
