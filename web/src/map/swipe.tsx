import { useEffect, useState } from "preact/hooks";
import { t } from "../words";
import { useMap } from "./map";

/** Layers whose side is "before" show to its left. */
export function Swipe({ before, after }: { before: string; after: string }) {
  const { map } = useMap();
  const [share, setShare] = useState(50);
  useEffect(() => map.getTargetElement()?.parentElement?.style.setProperty("--swipe", `${share}%`), [share]);
  return (
    <div class="swipe">
      <div class="swipe-line">
        <span>{before}</span>
        <span>{after}</span>
      </div>
      <input
        type="range"
        step="0.5"
        aria-label={t("Swipe between {before} and {after}", { before, after })}
        value={share}
        onInput={(event) => setShare(event.currentTarget.valueAsNumber)}
      />
    </div>
  );
}
