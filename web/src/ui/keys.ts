import { useEffect, useRef } from "preact/hooks";

const TYPED_IN = "textarea, input:not([type=radio], [type=checkbox], [type=range])";
const ARROWED = "input, .map";

/** Shortcuts by their lower-case names, as in "b", "arrowleft" or "ctrl+z". They rest while somebody types. */
export function useKeys(actions: Record<string, () => unknown>) {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const target = event.target as Element;
      if (!event.key || event.altKey || target.matches(TYPED_IN)) return;
      if (event.key.startsWith("Arrow") && target.closest(ARROWED)) return;
      const held = event.ctrlKey || event.metaKey ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "";
      if (!held && target.matches("select")) return;
      const action = latest.current[held + event.key.toLowerCase()];
      if (!action) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
