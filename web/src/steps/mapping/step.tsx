import { useMemo, useState } from "preact/hooks";
import { point } from "../../map/geometry";
import { PatchLayer, ShapeLayer } from "../../map/layers";
import { MARKER, ring } from "../../map/looks";
import { Swipe } from "../../map/swipe";
import { useAnswer } from "../../questions";
import { setting } from "../../server";
import type { Doubt, Ground } from "../../types";
import { Button, Choices } from "../../ui/buttons";
import { NewName, Tick } from "../../ui/fields";
import { useKeys } from "../../ui/keys";
import { Notes, Problem, Status } from "../../ui/status";
import { t } from "../../words";
import { GroundMap, ImageOf, LandCoverOf, OnMap } from "../ground";
import { NoGround, Panel, type StepProps } from "../order";
import { Beginning, useClassesToDraw } from "./beginning";
import { ClassList } from "./classes";
import { SampleLayer, SampleTools } from "./drawing";
import { useLiveMap } from "./live";
import { Sureness } from "./sureness";
import { Years } from "./years";

const DOUBT = ring(MARKER, 22);

export function MapStep({ ground }: StepProps) {
  const found = ground.status === "failed" ? null : ground.answer;
  return found?.years.length ? <Mapping key={String(found.years)} ground={found} /> : <NoGround ground={ground} />;
}

function Mapping({ ground }: { ground: Ground }) {
  const reply = useAnswer("classes");
  const found = reply.status === "failed" ? undefined : reply.answer;
  const needsSamples = ground.is_imagery && reply.status === "failed" && !setting("imagery", "training");
  const drawing = useClassesToDraw(found, ground.is_imagery, needsSamples);
  const [chosenYear, setYear] = useState<number | null>(null);
  const [before, setBefore] = useState<number | null>(null);
  const [wantsFinished, setFinished] = useState(false);
  const [opacity, setOpacity] = useState(0.6);
  const [isHidden, setHidden] = useState(false);
  const [showsDoubt, setShowsDoubt] = useState(false);
  const [doubt, setDoubt] = useState<Doubt | null>(null);
  useKeys({ h: () => setHidden(!isHidden) });

  const year = chosenYear ?? drawing.yearOfSamples ?? ground.years.at(-1) ?? 0;
  const isFinished = !ground.is_imagery || wantsFinished || before !== null;
  const isTeachable = drawing.canMap(year);
  const live = useLiveMap(ground.plane, isFinished || !isTeachable ? null : year, showsDoubt);
  const shown = !ground.is_imagery ? 1 : isHidden ? 0 : opacity;
  const marked = useMemo(() => (doubt ? [{ geometry: point(doubt.at) }] : []), [doubt]);

  return (
    <main class="step">
      <Panel
        title={t("Map")}
        lead={
          drawing.chosen
            ? t("Choose a class, and show the map some of it. Five samples of each are a good start.")
            : t("Say what each class is. Water and green are what is graded.")
        }
      >
        {!needsSamples && <Status of={reply} doing={t("Finding the classes")} />}
        {found && !drawing.chosen && ground.is_imagery && found.can_draw && (
          <Beginning found={found} year={year} onOwn={drawing.beginOwn} />
        )}
        <section>
          <ClassList found={found} {...drawing} />
          {drawing.chosen && <NewName label={t("Another class")} action={t("Add")} onSubmit={drawing.addClass} />}
        </section>
        {drawing.chosen && !isTeachable && (
          <p class="callout">{t("The map appears once two classes have a sample in this year.")}</p>
        )}
        {drawing.giveUpOwn && (
          <Button look="quiet" icon="undo" onClick={drawing.giveUpOwn}>
            {t("Back to the map with no samples")}
          </Button>
        )}
        {!isFinished && live.patches.length > 0 && (
          <Sureness ground={ground} live={live} doubt={doubt} onDoubt={setDoubt}>
            <Tick label={t("Shade all doubtful ground")} isOn={showsDoubt} onChange={setShowsDoubt} />
          </Sureness>
        )}
        <Notes notes={found ? reply.notes : []} topics={["maps"]} />
        {needsSamples && !drawing.chosen && <Problem error={reply.error} />}
      </Panel>
      <section class="stage">
        <GroundMap ground={ground}>
          <ImageOf ground={ground} year={year} />
          {isFinished && found && <LandCoverOf ground={ground} year={year} opacity={shown} />}
          {before !== null && (
            <>
              <ImageOf ground={ground} year={before} side="before" />
              {found && <LandCoverOf ground={ground} year={before} side="before" opacity={shown} />}
              <Swipe before={String(before)} after={String(year)} />
            </>
          )}
          {live.patches.map(({ extent, picture }) => (
            <PatchLayer key={String(extent)} url={picture} extent={extent} height={2} opacity={shown} />
          ))}
          {!isFinished && <OnMap of={live.reply} doing={t("Learning from the image")} />}
          {found && before === null && <SampleLayer found={found} year={year} />}
          <ShapeLayer shapes={marked} look={() => DOUBT} height={40} />
          {drawing.chosen && before === null && <SampleTools chosen={drawing.chosen} year={year} />}
          <div class="float bottom-bar">
            <Years years={ground.years} year={year} before={before} onYear={setYear} onBefore={setBefore} />
            {ground.is_imagery && (
              <>
                <Choices
                  label={t("Which map")}
                  choices={[
                    { value: false, label: t("Live") },
                    { value: true, label: t("Finished") },
                  ]}
                  value={isFinished}
                  onChange={(wanted) => {
                    setFinished(wanted);
                    if (!wanted) setBefore(null);
                  }}
                />
                <label class="blend" title={t("H hides the map")}>
                  {t("Image")}
                  <input
                    type="range"
                    max="1"
                    step="0.05"
                    aria-label={t("How strongly the map shows")}
                    value={shown}
                    onInput={(event) => {
                      setOpacity(event.currentTarget.valueAsNumber);
                      setHidden(false);
                    }}
                  />
                  {t("Classes")}
                </label>
              </>
            )}
          </div>
        </GroundMap>
      </section>
    </main>
  );
}
