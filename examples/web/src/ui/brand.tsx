import type { ReactElement } from "react";

export function Brand(): ReactElement {
  return (
    <strong className="brand">
      <img src="/icon.svg" alt="" width={22} height={22} /> Agent Docs
    </strong>
  );
}
