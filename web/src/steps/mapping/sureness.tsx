import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { viewOf } from "../../map/map";
import type { Doubt, Ground } from "../../types";
import { Button } from "../../ui/buttons";
import { useKeys } from "../../ui/keys";
import { percent, t } from "../../words";
import type { LiveMap } from "./live";

const DOUBT_ZOOM = 0.5; // cells a pixel

type SurenessProps = {
  ground: Ground;
  live: LiveMap;
  doubt: Doubt | null;
  onDoubt: (doubt: Doubt) => void;
  children: ComponentChildren;
};

export function Sureness({ ground, live, doubt, onDoubt, children }: SurenessProps) {
  const [seen, setSeen] = useState<string[]>([]);
  const doubts = live.patches.flatMap((patch) => patch.doubts).sort((one, other) => one.confidence - other.confidence);
  const next = doubts.find((each) => !seen.includes(String(each.at))) ?? doubts[0];
  function goOn() {
    if (!next) return;
    const view = viewOf(ground.plane);
    view.animate({ center: next.at, resolution: Math.min(view.getResolution() ?? 1, DOUBT_ZOOM), duration: 300 });
    setSeen(seen.includes(String(next.at)) ? [String(next.at)] : [...seen, String(next.at)]);
    onDoubt(next);
  }
  useKeys({ n: goOn });
  return (
    <section>
      <h3>{t("Where it is least sure")}</h3>
      {next ? (
        <Button icon="target" onClick={goOn}>
          {doubt ? t("Show the next place") : t("Show me")} <kbd>N</kbd>
        </Button>
      ) : (
        <p class="hint">{t("It has no doubts here, which does not mean that it is right.")}</p>
      )}
      {next && children}
      {typeof live.separability === "number" && (
        <p class="hint">
          {t(
            "{share} of the samples are told apart when held out. That is not the map’s accuracy, which Check measures.",
            {
              share: percent(live.separability),
            },
          )}
        </p>
      )}
      {live.isPartial && (
        <p class="hint">{t("The live map covers the middle of the view. “Finished” maps all of it.")}</p>
      )}
    </section>
  );
}
