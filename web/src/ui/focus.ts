/** A control that vanishes leaves the focus where it stood, so that the keyboard goes on from there. */
export function keepFocus() {
  let lineage: Element[] = [];
  addEventListener("focusin", (event) => {
    lineage = event.composedPath().filter((each) => each instanceof Element);
  });
  new MutationObserver(() => {
    const [last] = lineage;
    if (!last || (last.isConnected && !last.matches(":disabled"))) return;
    if (document.activeElement !== document.body && document.activeElement !== last) return;
    const around = lineage.slice(1).find((each) => each.isConnected && each.closest("main, header"));
    const heir = around ?? document.querySelector("main");
    if (!(heir instanceof HTMLElement)) return;
    if (heir.tabIndex < 0) heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}
