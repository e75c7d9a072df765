import type * as z from "zod/v4";
import type { Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import { proposalRequests } from "../../api/proposals.ts";
import { parseInput } from "../../api/values.ts";
import { parseEdits } from "../../documents/write.ts";
import type { Handle } from "../../kernel/handle.ts";
import { contentKind } from "./content.ts";
import { createKind } from "./create.ts";
import { deleteKind } from "./delete.ts";
import { editKind } from "./edit.ts";
import type { Kind } from "./kind.ts";
import { moveKind } from "./move.ts";
import { rememberKind } from "./remember.ts";
import { restoreKind } from "./restore.ts";
import { revertKind } from "./revert.ts";
import { updateKind } from "./update.ts";

type Requests = { edit: Edit[] } & {
  [Name in keyof typeof proposalRequests]: z.output<(typeof proposalRequests)[Name]>;
};

/** A request that has no kind here is a type error. */
const kinds = {
  edit: editKind,
  content: contentKind,
  update: updateKind,
  revert: revertKind,
  delete: deleteKind,
  restore: restoreKind,
  move: moveKind,
  create: createKind,
  remember: rememberKind,
} satisfies { [Name in keyof Requests]: Pick<Kind<Requests[Name], unknown, unknown>, "compile"> };

type KindName = keyof typeof kinds;

/** The stored form of a request for one document. */
export type Action = z.output<(typeof kinds)[KindName]["schema"]>;

/** A checked request, and the kind that takes it. */
export type Request = { [Name in KindName]: { kind: Name; what: Requests[Name] } }[KindName];

export const isKindName = (name: unknown): name is KindName => Object.hasOwn(kinds, String(name));

/** The caller gives the kind only its own requests, actions and grounds. */
export function getKind(name: KindName): Kind<Request["what"], Action, unknown> {
  return kinds[name] as Kind<Request["what"], Action, unknown>;
}

export function parseDocumentRequest(handle: Handle, what: unknown): Request {
  if (Array.isArray(what)) return { kind: "edit", what: parseEdits(handle, what) };
  const names = Object.keys(proposalRequests) as (keyof typeof proposalRequests)[];
  const kind = names.find((name) => typeof what === "object" && what !== null && name in what);
  if (kind) return { kind, what: parseInput<unknown>(proposalRequests[kind], what, "what") } as Request;
  throw new AgentDocsError(
    "invalid_input",
    `Propose a list of edits, or an object with one of: ${names.join(", ")}. Give several requests as \`together\`.`,
  );
}
