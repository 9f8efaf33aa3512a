// Gives the focus back when the element that had it has been drawn anew.

/** @type {{element: HTMLElement, home: HTMLElement | null} | null} */
let last = null;

/** Where there is no element with the same data-key any more, the focus goes to what held it. */
export function restoreFocus() {
  if (!last || document.activeElement !== document.body) return;
  const { element, home } = last;
  const key = CSS.escape(element.dataset.key ?? "");
  const twin = element.isConnected ? element : home?.querySelector(`[data-key="${key}"]`);
  /** @type {HTMLElement | null} */ (twin ?? home)?.focus({ preventScroll: true });
}

export function followFocus() {
  addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement)
      last = { element: target, home: target.closest("[id][tabindex]") };
  });
  addEventListener("pointerdown", () => (last = null), true);
}
