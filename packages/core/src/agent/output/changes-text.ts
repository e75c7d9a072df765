// What has changed, as the history tool tells it.
import type { ActivityEntry } from "../../api/activity.ts";
import type { DocumentInfo } from "../../api/documents.ts";
import { groupBy } from "../../common/group-by.ts";
import type { ToolContext } from "../definition.ts";
import { findTimeZone, formatMoment } from "../moments.ts";
import { once } from "../once.ts";
import { withinPageSize } from "../page-size.ts";
import { pageTokens } from "./budget.ts";
import { formatDiff } from "./diff-text.ts";
import { toVisible } from "./visible.ts";

const told: readonly string[] = ["created", "changed", "moved", "deleted", "restored"];
const entriesRead = 200;
/** With no time to go back to, the latest few are enough to find what to undo. */
const latest = 5;
const mostDocuments = 30;
const diffTokens = { one: 1500, several: 150 };

/** Entries of one document that are told as one: a burst of saves by one writer, or a single other event. */
type Run = [ActivityEntry, ...ActivityEntry[]];

function joinRuns(entries: readonly ActivityEntry[]): Run[] {
  const runs: Run[] = [];
  for (const entry of entries) {
    const run = runs.at(-1);
    const isSave = ({ action, byAgent }: ActivityEntry): boolean => action === "changed" && !byAgent;
    const oldest = run?.at(-1);
    const soon = oldest !== undefined && Date.parse(oldest.at) - Date.parse(entry.at) < 600_000;
    if (run && soon && isSave(entry) && isSave(oldest) && oldest.actor === entry.actor) run.push(entry);
    else runs.push([entry]);
  }
  return runs;
}

async function describeRun(
  run: Run,
  document: DocumentInfo,
  budget: number,
  context: ToolContext,
): Promise<string> {
  const { workspace, meter, shown } = context;
  const [{ at, action, actor, byAgent, version = 1, documentId }] = run;
  const line = `${formatMoment(at, findTimeZone(context))} ${action} by ${byAgent ? "an agent" : `user ${actor}`}`;
  if (action !== "changed" || documentId === null) return line;
  const first = run.at(-1)?.version ?? version;
  // The current number would let a model replace the whole body, which only a full read may.
  const last = version === document.version ? "latest" : version;
  const fields = [...new Set(run.flatMap(({ changed }) => changed ?? []))].filter(
    (name) => name !== "content",
  );
  const head = [line, first === version ? `version ${last}` : `versions ${first} to ${last}`, ...fields].join(
    ", ",
  );
  // A pruned history no longer has the version before.
  const diff =
    !document.deletedAt &&
    (await workspace.history.diff(documentId, first - 1, version).catch(() => undefined));
  const whole = diff ? formatDiff(diff) : "";
  const text = meter.clip(whole, budget);
  if (diff && text === whole)
    for (let each = first; each <= version; each++) shown.noteChange(documentId, each);
  return text ? `${head}:\n${text}` : head;
}

export async function listDeleted({ workspace }: ToolContext): Promise<DocumentInfo[]> {
  const page = await withinPageSize(200, (pageSize) => workspace.documents.list({ deleted: true, pageSize }));
  return page.items;
}

/** By document, the last changed first. */
export async function describeChanges(
  documentId: string | undefined,
  since: string | undefined,
  context: ToolContext,
): Promise<string> {
  const { workspace, meter } = context;
  const { items, total } = await withinPageSize(entriesRead, (pageSize) =>
    workspace.activity.list({ documentId, since, pageSize }),
  );
  const deleted = once(() => listDeleted(context));
  if (items.length === 0 && documentId !== undefined) await workspace.documents.info(documentId);
  const groups = [
    ...groupBy(
      items.filter(({ action }) => told.includes(action)),
      (entry) => entry.documentId ?? "",
    ),
  ];
  const most = since === undefined ? latest : mostDocuments;
  const budget = documentId === undefined ? diffTokens.several : diffTokens.one;
  const described = groups.slice(0, most).map(async ([id, entries]) => {
    const document = await workspace.documents
      .info(id)
      .catch(async () => (await deleted()).find((gone) => gone.id === id));
    if (!document) return [];
    const room = documentId === undefined ? 3 : most;
    const runs = entries.length > room ? joinRuns(entries) : entries.map((entry): Run => [entry]);
    const shown = runs.slice(0, room);
    const lines = [
      `[${JSON.stringify(meter.clip(document.title, 60))} ${document.type === "memory" ? "memory" : "docId"} ${id}]`,
      ...(await Promise.all(shown.map((run) => describeRun(run, document, budget, context)))),
      ...(runs.length > shown.length ? [`[${runs.length - shown.length} earlier]`] : []),
    ];
    return document.type === "memory" ? toVisible(lines) : lines;
  });
  const lines = (await Promise.all(described)).flat();
  const fitting = meter.take(lines, pageTokens);
  const more =
    fitting.length < lines.length || (since !== undefined && (groups.length > most || total > items.length));
  if (fitting.length === 0) return "[No changes]";
  return [...fitting, ...(more ? ["[There are more. Name a docId or a later time.]"] : [])].join("\n");
}
