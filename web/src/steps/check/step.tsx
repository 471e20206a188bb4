import { useState } from "preact/hooks";
import { useAnswer, useEdits } from "../../questions";
import { setting, study } from "../../server";
import type { Ground } from "../../types";
import { Button } from "../../ui/buttons";
import { NumberField } from "../../ui/fields";
import { Problem, Status } from "../../ui/status";
import { t } from "../../words";
import { GroundMap, Underlay } from "../ground";
import { inKeyOrder } from "../mapping/beginning";
import { NoGround, Panel, type StepProps } from "../order";
import { AccuracyCard } from "./accuracy";
import { PointMap, PointPanel, usePoints } from "./points";

const USUAL_POINTS = 300;

export function CheckStep({ ground }: StepProps) {
  const found = ground.status === "failed" ? null : ground.answer;
  return found?.years.length ? <Checking ground={found} /> : <NoGround ground={ground} />;
}

function Checking({ ground }: { ground: Ground }) {
  const hasPoints = setting("reference") !== undefined;
  const classes = inKeyOrder(useAnswer("classes").answer?.classes ?? []);
  const checking = usePoints(hasPoints);
  const accuracy = useAnswer("accuracy");
  const hasPicture = ground.is_imagery || study.value?.entries.some((entry) => entry.slot === "backdrop");
  return (
    <main class="step">
      <Panel
        title={t("Check")}
        lead={t(
          "A reviewer will ask how right the map is. Say what is truly at random points. The map’s own answer stays hidden.",
        )}
      >
        {!hasPicture && (
          <p class="callout">
            {t(
              "This study has no image to judge by. Add a sharper image under Data, or look up each point’s coordinates.",
            )}
          </p>
        )}
        <Status of={checking.reply} doing={t("Reading the files")} />
        {checking.current && <PointPanel checking={checking} classes={classes} />}
        {hasPoints ? (
          <details>
            <summary>{t("Start again with new points")}</summary>
            <NewPoints isReady={accuracy.status !== "working"} />
          </details>
        ) : (
          <>
            <Status of={accuracy} doing={t("Making the map")} />
            <NewPoints isReady={accuracy.status === "done"} />
          </>
        )}
      </Panel>
      <section class="stage">
        {checking.current ? (
          <PointMap ground={ground} current={checking.current} />
        ) : (
          <GroundMap ground={ground}>
            <Underlay ground={ground} />
          </GroundMap>
        )}
      </section>
      {hasPoints && <AccuracyCard reply={accuracy} classes={classes} />}
    </main>
  );
}

function NewPoints({ isReady }: { isReady: boolean }) {
  const [count, setCount] = useState<number | null>(USUAL_POINTS);
  const { run, error } = useEdits();
  return (
    <section>
      <p class="hint">
        {t("Finish the map first, since the points are spread by its classes. 300 points give a margin of about ±4%.")}
      </p>
      <div class="row">
        <NumberField label={t("Number of points")} value={count} onSave={setCount} />
        <Button
          look="main"
          disabled={!isReady}
          onClick={() => run("start_check", { count: Math.round(count ?? USUAL_POINTS) })}
        >
          {t("Draw the points")}
        </Button>
      </div>
      <Problem error={error} />
    </section>
  );
}
