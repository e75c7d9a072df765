import type { ReactElement } from "react";

const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function Time({ at }: { at: string }): ReactElement {
  return <time dateTime={at}>{format.format(new Date(at))}</time>;
}
