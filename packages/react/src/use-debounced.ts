import { useEffect, useState } from "react";

/** `text`, once it has stayed the same for `delayMs`. Clearing it takes effect at once. */
export function useDebounced(text: string, delayMs = 250): string {
  const [settled, setSettled] = useState(text);
  const immediate = delayMs === 0 || text === "";
  if (immediate && settled !== text) setSettled(text);
  useEffect(() => {
    if (text === settled) return;
    const timer = setTimeout(() => setSettled(text), delayMs);
    return () => clearTimeout(timer);
  }, [text, settled, delayMs]);
  return immediate ? text : settled;
}
