/** One point at a time. A key answers it and goes on at once, while the answer is being saved. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { ShapeLayer } from "../../map/layers";
import { cased, MARKER, ring } from "../../map/looks";
import { useMap } from "../../map/map";
import { useAnswer, useEdits } from "../../questions";
import { setting, unsaved } from "../../server";
import type { CheckPoint, Ground, LandClass } from "../../types";
import { Button, IconButton } from "../../ui/buttons";
import { useKeys } from "../../ui/keys";
import { Problem } from "../../ui/status";
import { t } from "../../words";
import { Backdrop, className, GroundMap, ImageOf, Swatch } from "../ground";

const KEYS = "1234567890abcdefghijklmnopqrstuvwxyz";
const CELL = cased(MARKER, 1.5);
const RING = ring(MARKER, 26);
const PHOTO_M = 2; // a finer image is seen from farther off, or it would show only blur

export function usePoints(hasPoints: boolean) {
  const reply = useAnswer("points", hasPoints ? {} : null);
  const edits = useEdits();
  const [answered, setAnswered] = useState<Record<number, number | null>>({});
  const known = useRef<(number | null)[]>([]);
  const [chosen, choose] = useState<number | null>(null);
  const points = reply.status === "failed" ? [] : (reply.answer ?? []);
  const values = points.map((point, position) => (position in answered ? answered[position] : point.value) ?? null);
  const position = Math.min(chosen ?? Math.max(values.indexOf(null), 0), points.length - 1);
  const isSettled = reply.status === "done" && !unsaved.value;

  useEffect(() => {
    if (isSettled) setAnswered({});
  }, [isSettled, reply.answer]);
  useEffect(() => choose(null), [setting("reference")]);
  useEffect(() => {
    // An answer that was undone is the one to give again.
    const cleared = points.findIndex((point, at) => point.value === null && (known.current[at] ?? null) !== null);
    if (cleared >= 0 && !(cleared in answered)) choose(cleared);
    known.current = points.map((point) => point.value);
  }, [reply.answer]);

  const step = (by: number) => choose((position + by + points.length) % points.length);
  async function answer(value: number | null) {
    setAnswered({ ...answered, [position]: value });
    const later = values.indexOf(null, position + 1);
    if (value !== null && later >= 0) choose(later);
    else choose(value === null ? position : Math.min(position + 1, points.length - 1));
    if (!(await edits.run("check_point", { geometry: points[position]?.geometry, value }))) {
      setAnswered({});
      choose(position);
    }
  }
  return { reply, error: edits.error, values, position, current: points[position], step, choose, answer };
}

export function PointPanel({ checking, classes }: { checking: ReturnType<typeof usePoints>; classes: LandClass[] }) {
  const { values, position, current, step, answer } = checking;
  const checked = values.filter((value) => value !== null).length;
  useKeys({
    ...Object.fromEntries(classes.map((each, at) => [KEYS[at], () => answer(each.value)])),
    arrowleft: () => step(-1),
    arrowright: () => step(1),
    delete: () => answer(null),
  });
  return (
    <section>
      <div class="row between">
        <h3 aria-live="polite">{t("Point {number} of {count}", { number: position + 1, count: values.length })}</h3>
        <span>
          <IconButton icon="left" label={t("Previous point")} keys="←" onClick={() => step(-1)} />
          <IconButton icon="right" label={t("Next point")} keys="→" onClick={() => step(1)} />
        </span>
      </div>
      <p class="hint">
        {t("What is inside the small square in {year}? Press its key.", { year: current?.year ?? "" })}
      </p>
      <ul class={classes.length > 8 ? "answers many" : "answers"}>
        {classes.map((each, at) => (
          <li key={each.value}>
            <button
              type="button"
              class="item"
              aria-pressed={values[position] === each.value}
              onClick={() => answer(each.value)}
            >
              <kbd>{KEYS[at]?.toUpperCase()}</kbd>
              <Swatch colour={each.colour} />
              <span class="lines name">{className(each)}</span>
            </button>
          </li>
        ))}
      </ul>
      <Problem error={checking.error} />
      <div class="row between">
        <small class="selectable">
          {current?.degrees
            ?.toReversed()
            .map((each) => each.toFixed(6))
            .join(", ")}
        </small>
        <Button look="quiet" disabled={values[position] === null} onClick={() => answer(null)}>
          {t("Clear the answer")}
        </Button>
      </div>
      <progress max={values.length} value={checked} aria-label={t("Points checked")} />
      <p class="hint">
        {checked === values.length
          ? t("All {count} points are checked.", { count: checked })
          : t("{checked} checked, {left} to go. You can stop and come back.", {
              checked,
              left: values.length - checked,
            })}
      </p>
    </section>
  );
}

export function PointMap({ ground, current }: { ground: Ground; current: CheckPoint }) {
  return (
    <GroundMap ground={ground} purpose="check">
      <ImageOf ground={ground} year={current.year} />
      <Backdrop />
      <Marker current={current} />
    </GroundMap>
  );
}

function Marker({ current }: { current: CheckPoint }) {
  const { map, plane } = useMap();
  const [x = 0, y = 0] = current.geometry.coordinates as number[];
  const view = map.getView();
  const shapes = useMemo(() => {
    const left = Math.floor(x);
    const top = Math.ceil(y / plane.aspect) * plane.aspect;
    const bottom = top - plane.aspect;
    const corners = [
      [left, top],
      [left + 1, top],
      [left + 1, bottom],
      [left, bottom],
      [left, top],
    ];
    return [{ geometry: current.geometry }, { geometry: { type: "Polygon", coordinates: [corners] } }];
  }, [x, y]);
  useEffect(() => view.setResolution((plane.unit_m ?? 0) < PHOTO_M ? 1 / 4 : 1 / 14), []);
  useEffect(() => view.setCenter([x, y]), [x, y]);
  return <ShapeLayer shapes={shapes} look={({ geometry }) => (geometry.type === "Point" ? RING : CELL)} height={30} />;
}
