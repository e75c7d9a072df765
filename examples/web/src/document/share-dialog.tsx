import type { Share } from "@agent-docs/core";
import { useShares } from "@agent-docs/react";
import { Check, Copy } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Problem, useAction } from "../ui/action.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Time } from "../ui/time.tsx";

const day = 24 * 60 * 60 * 1000;
const toUrl = ({ token }: Share): string => `${location.origin}/share/${token}`;
const hasExpired = ({ expiresAt }: Share): boolean =>
  expiresAt !== null && Date.parse(expiresAt) <= Date.now();

export function ShareDialog({ id, onClose }: { id: string; onClose(): void }): ReactElement {
  const shares = useShares(id);
  const [days, setDays] = useState(7);
  const [copied, setCopied] = useState<string>();
  const { run, busy, error } = useAction();

  const create = (): Promise<Share> =>
    shares.create({ expiresAt: days > 0 ? new Date(Date.now() + days * day).toISOString() : null });
  const copy = (share: Share): Promise<void> =>
    navigator.clipboard.writeText(toUrl(share)).then(() => setCopied(share.id));

  return (
    <Dialog title="Share" onClose={onClose}>
      <div className="scroll padded stack">
        <p className="muted">Anyone with a link can read this document, but not change it.</p>
        <div className="row">
          <select
            className="grow"
            aria-label="Expiry"
            value={days}
            onChange={(event) => setDays(Number(event.target.value))}
          >
            <option value={1}>Expires in a day</option>
            <option value={7}>Expires in a week</option>
            <option value={0}>Never expires</option>
          </select>
          <button type="button" className="primary" disabled={busy} onClick={() => run(create)}>
            Create link
          </button>
        </div>
        <Problem error={error ?? shares.error} />
        {shares.data?.map((share) => (
          <div key={share.id} className="card stack">
            <div className="row">
              <input
                className="grow"
                aria-label="Link"
                readOnly
                value={toUrl(share)}
                onFocus={(event) => event.target.select()}
              />
              <IconButton
                icon={copied === share.id ? Check : Copy}
                label="Copy link"
                disabled={hasExpired(share)}
                onClick={() => run(() => copy(share))}
              />
            </div>
            <div className="row">
              <span className="grow muted">
                {hasExpired(share) ? (
                  <span className="badge" data-tone="bad">
                    Expired
                  </span>
                ) : share.expiresAt ? (
                  "Until"
                ) : (
                  "Never expires"
                )}{" "}
                {share.expiresAt && <Time at={share.expiresAt} />}
              </span>
              <button type="button" onClick={() => run(() => shares.revoke(share.id))}>
                Revoke
              </button>
            </div>
          </div>
        ))}
      </div>
    </Dialog>
  );
}
