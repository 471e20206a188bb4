/** The steps of a study. The address says which is open, so a reload or a second tab finds it again. */
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { Reply } from "../questions";
import type { Ground } from "../types";
import { Icon } from "../ui/icons";
import { Empty, Status } from "../ui/status";
import { t } from "../words";

export const stepNames = () => ({
  data: t("Data"),
  map: t("Map"),
  check: t("Check"),
  grade: t("Grade"),
  design: t("Design"),
  report: t("Report"),
});
type StepName = keyof ReturnType<typeof stepNames>;
export type StepProps = { ground: Reply<Ground | null> };

const ORDER = Object.keys(stepNames()) as StepName[];
const inAddress = () => ORDER.find((name) => `#${name}` === location.hash) ?? "data";
export const step = signal(inAddress());
addEventListener("hashchange", () => {
  step.value = inAddress();
});

export function Panel(props: { title: string; lead?: string; isWide?: boolean; children?: ComponentChildren }) {
  const next = ORDER[ORDER.indexOf(step.value) + 1];
  return (
    <aside class={props.isWide ? "panel wide" : "panel"}>
      <div class="panel-body">
        <header>
          <h2>{props.title}</h2>
          {props.lead && <p class="hint">{props.lead}</p>}
        </header>
        {props.children}
      </div>
      {next && (
        <a class="next" href={`#${next}`}>
          {t("Next: {step}", { step: stepNames()[next] })}
          <Icon name="right" />
        </a>
      )}
    </aside>
  );
}

const isAwaited = (ground: Reply<unknown>) => ground.status === "working" || ground.status === "cancelled";
/** Why no map is shown. */
export const lackOf = (ground: Reply<unknown>) =>
  isAwaited(ground) ? t("Opening the study") : t("There is no map yet");

/** In place of a step that needs a map, while there is none. */
export function NoGround({ ground }: StepProps) {
  return (
    <main class="whole">
      <Empty icon="image" title={lackOf(ground)}>
        <Status of={ground} doing={t("Reading the files")} />
        {ground.status === "done" && <p>{t("This step needs images or finished maps of one city.")}</p>}
        {!isAwaited(ground) && (
          <a class="button main" href="#data">
            {t("Go to the data")}
          </a>
        )}
      </Empty>
    </main>
  );
}
