import type { Change, Target } from "../api/edits.ts";

export const isInsertion = (change: Change): change is Change & Target =>
  change.kind === "insertBefore" || change.kind === "insertAfter";
