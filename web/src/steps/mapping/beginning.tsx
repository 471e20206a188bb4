/** From a map with no samples to the first of them. A class is in the study's files only once it has one. */
import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { useAnswer, useEdits } from "../../questions";
import type { Classes, LandClass } from "../../types";
import { Button } from "../../ui/buttons";
import { Problem, Status } from "../../ui/status";
import { t } from "../../words";

const UNSAMPLED = "#8a9591";

function draft(name: string, role: string, colour = UNSAMPLED): LandClass {
  return { value: Number.NaN, key: name, name: { en: name, zh: name }, colour, role };
}

const usualClasses = () => [
  draft(t("Water"), "water", "#2171b5"),
  draft(t("Trees"), "trees", "#1b6e42"),
  draft(t("Grass"), "plants", "#96c86e"),
  draft(t("Building"), "built", "#be9696"),
  draft(t("Paved"), "roads", "#c8c6c8"),
  draft(t("Bare"), "bare", "#e8d6aa"),
];

const isSame = (one: LandClass, other: LandClass) => String(one.key).toLowerCase() === String(other.key).toLowerCase();

/** The classes that were named on this page. They keep their places, and so their keys, as they gain samples. */
const named = signal<LandClass[]>([]);

function setKnown(classes: LandClass[]) {
  named.value = classes;
}

export function inKeyOrder(classes: LandClass[]) {
  const place = (each: LandClass) => named.value.findIndex((other) => isSame(each, other));
  return classes.toSorted((one, other) => place(one) - place(other));
}

export function useClassesToDraw(found: Classes | undefined, isImagery: boolean, needsSamples: boolean) {
  const known = named.value;
  const [wanted, onChoose] = useState<LandClass | null>(null);
  const isTaught = isImagery && found?.is_taught && found.can_draw;
  const isDrawing = isTaught || (isImagery && known.length > 0 && (needsSamples || found?.can_draw));
  const stored = !isDrawing || isTaught ? (found?.classes ?? []) : [];
  const unseen = stored.filter((each) => !known.some((other) => isSame(each, other)));
  const listed = [...unseen, ...known.map((each) => stored.find((other) => isSame(each, other)) ?? each)];
  const classes = isDrawing ? listed : stored;

  useEffect(() => {
    if (needsSamples && !known.length) setKnown(usualClasses());
  }, [needsSamples]);

  const years = found?.samples.map((sample) => sample.year).filter((year) => year !== null) ?? [];
  return {
    classes,
    chosen: isDrawing ? (classes.find((each) => wanted && isSame(each, wanted)) ?? classes[0]) : undefined,
    onChoose,
    yearOfSamples: years.length && years.length === found?.samples.length ? years.at(-1) : undefined,
    giveUpOwn: isDrawing && found && !isTaught ? () => setKnown([]) : undefined,
    onRename(old: LandClass, name: string) {
      const renamed = draft(name, old.role, old.colour);
      const others = known.filter((each) => isSame(each, old) || !isSame(each, renamed));
      setKnown(others.map((each) => (isSame(each, old) ? renamed : each)));
      onChoose(renamed);
    },
    beginOwn: () => setKnown(usualClasses()),
    addClass(name: string) {
      const added = draft(name, "other");
      if (!classes.some((each) => isSame(each, added))) setKnown([...known, added]);
      onChoose(added);
    },
    onDraft(changed: LandClass, role: string | null) {
      setKnown(known.flatMap((each) => (!isSame(each, changed) ? each : role ? { ...each, role } : [])));
    },
    canMap(year: number) {
      if (!found || !isDrawing) return !!found;
      const own = found.samples.filter((sample) => (sample.year ?? year) === year);
      return new Set(own.map((sample) => sample.value)).size > 1;
    },
  };
}

export function Beginning({ found, year, onOwn }: { found: Classes; year: number; onOwn: () => void }) {
  const [isCorrecting, setCorrecting] = useState(false);
  const seeds = useAnswer("seeds", isCorrecting ? { year } : null);
  const { run, error } = useEdits();
  useEffect(() => {
    if (seeds.status !== "done") return;
    setCorrecting(false);
    run("begin_samples", { year });
  }, [seeds.status]);
  return (
    <section class="callout">
      <p>
        {found.has_ready_model
          ? t("The ready model made this map, with no samples. If it looks right, go on.")
          : t("This map comes from spectral indices, with no samples. Samples usually make it better.")}
      </p>
      <div class="row">
        <Button look="main" icon="brush" disabled={isCorrecting} onClick={() => setCorrecting(true)}>
          {t("Correct it")}
        </Button>
        <Button onClick={onOwn}>{t("Use my own classes")}</Button>
      </div>
      <Status of={seeds} doing={t("Learning from the image")} />
      <Problem error={error} />
    </section>
  );
}
