/**
 * Drops the second click of a double click on a button. By then another button may have slid under the pointer.
 * Buttons that are meant to be pressed in quick succession lie within `data-repeats`.
 */
export function ignoreDoubleClicks(): void {
  const guard = (event: MouseEvent): void => {
    const button = (event.target as Element).closest("button");
    if (event.detail < 2 || !button || button.closest("[data-repeats]")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", guard, { capture: true });
}
