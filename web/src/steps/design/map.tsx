import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { PatchLayer, ShapeLayer } from "../../map/layers";
import { ACCENT, cased, faint, INK, label, shape } from "../../map/looks";
import type { Feature } from "../../map/types";
import { useAnswer } from "../../questions";
import type { Drawn, Ground, Palette, Plan } from "../../types";
import { Tick } from "../../ui/fields";
import { t } from "../../words";
import { Backdrop, GroundMap, Swatch, Underlay } from "../ground";

export const BARRED = "#c0392b";
export const LOCKED = "#6a3fb5";
const LOOKS = {
  park: shape("#1b6e42", 1, faint("#4fae6b", 0.7)),
  street: shape("#ffffffcc", 1),
  parcel: shape("#5c4a1e99", 0.7, faint("#ffd400", 0.3)),
  district: shape("#1d2b2755", 1),
  sketch: cased(ACCENT, 1.5, faint(ACCENT, 0.3)),
  site: cased(INK, 1.2),
  locked: shape(LOCKED, 3.5),
  barred: shape(BARRED, 2, faint(BARRED, 0.3), [6, 4]),
};

type Props = {
  ground: Ground;
  palette?: Palette;
  plan?: Plan;
  /** The plan's own shapes, which show before it is laid out. */
  sketch?: Feature[];
  parcels?: Feature[];
  rules?: Drawn;
  children?: ComponentChildren;
};

export function PlanMap({ ground, palette, plan, sketch, parcels, rules, children }: Props) {
  const elements = Object.entries(palette?.elements ?? {});
  const looks = new Map(elements.map(([name, { colour }]) => [name, shape(colour, 0.5, colour)]));
  return (
    <GroundMap ground={ground} purpose="design">
      <Underlay ground={ground} opacity={ground.is_imagery ? 0.85 : 0.35} />
      <Backdrop />
      <Gaps />
      <ShapeLayer shapes={ground.districts} look={() => LOOKS.district} height={14} />
      <ShapeLayer shapes={parcels} look={() => LOOKS.parcel} height={21} />
      <ShapeLayer shapes={rules?.excluded} look={() => LOOKS.barred} height={22} opacity={0.6} />
      <ShapeLayer shapes={sketch} look={() => LOOKS.sketch} height={23} />
      <ShapeLayer shapes={plan?.layout} look={({ element }) => looks.get(element)} lookKey={palette} height={24} />
      <ShapeLayer shapes={rules?.barred} look={() => LOOKS.barred} height={25} />
      <ShapeLayer shapes={plan?.sites} look={({ site }) => [...LOOKS.site, label(String(site), true)]} height={26} />
      <ShapeLayer shapes={rules?.locked} look={() => LOOKS.locked} height={27} />
      {children}
    </GroundMap>
  );
}

const showsLeftOut = signal(true);

function Gaps() {
  const gaps = useAnswer("gaps").answer;
  const leftOut = gaps?.left_out;
  function show(isOn: boolean) {
    showsLeftOut.value = isOn;
  }
  return (
    <>
      {leftOut && showsLeftOut.value && (
        <PatchLayer url={leftOut.picture} extent={leftOut.extent} height={5} opacity={0.55} />
      )}
      <ShapeLayer shapes={gaps?.parks} look={() => LOOKS.park} height={6} />
      <ShapeLayer shapes={gaps?.streets} look={() => LOOKS.street} height={7} />
      {leftOut && (
        <div class="float legend">
          <Tick label={t("Residents with no green in reach today")} isOn={showsLeftOut.value} onChange={show} />
          <Swatch colour="#e6550d" />
        </div>
      )}
    </>
  );
}
