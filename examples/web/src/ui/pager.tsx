import type { PagedResult } from "@agent-docs/react";
import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactElement } from "react";
import { IconButton } from "./icon-button.tsx";

export function Pager({
  list: { page, pageCount, setPage },
}: {
  list: Pick<PagedResult<unknown>, "page" | "pageCount" | "setPage">;
}): ReactElement | null {
  if (pageCount === 1) return null;
  return (
    <div className="row pager" data-repeats>
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        disabled={page === 1}
        onClick={() => setPage(page - 1)}
      />
      <span className="muted">
        {page} of {pageCount}
      </span>
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={page >= pageCount}
        onClick={() => setPage(page + 1)}
      />
    </div>
  );
}
