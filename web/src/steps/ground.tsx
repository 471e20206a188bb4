/** The layers that every step's map has. */
import type { ComponentChildren } from "preact";
import { extentOf } from "../map/geometry";
import { PictureLayer, ShapeLayer } from "../map/layers";
import { cased, INK } from "../map/looks";
import { MapView } from "../map/map";
import { type Reply, useAnswer } from "../questions";
import { setting } from "../server";
import type { Ground, LandClass } from "../types";
import { Status } from "../ui/status";
import { capital, say, t } from "../words";

const SMOOTH_M = 2; // a finer image is a photo. In a coarser one, each cell is worth seeing
const BOUNDARY = cased(INK, 1.5);

export function GroundMap(props: { ground: Ground; purpose?: string; children: ComponentChildren }) {
  const { plane, boundary } = props.ground;
  return (
    <MapView plane={plane} purpose={props.purpose} home={extentOf(boundary)}>
      <ShapeLayer shapes={boundary} look={() => BOUNDARY} height={20} />
      {props.children}
    </MapView>
  );
}

type Props = { ground: Ground; year: number | undefined; side?: "before"; opacity?: number };

export function ImageOf({ ground, year, side, opacity }: Props) {
  const reply = useAnswer("image_picture", ground.is_imagery ? { year } : null);
  const isSmooth = (ground.plane.unit_m ?? 0) < SMOOTH_M;
  return (
    <>
      <PictureLayer picture={reply.answer} isSmooth={isSmooth} side={side} opacity={opacity} height={side ? 10 : 0} />
      <OnMap of={reply} doing={t("Preparing the view")} />
    </>
  );
}

export function LandCoverOf({ year, side, opacity }: Props) {
  const reply = useAnswer("map_picture", year === undefined ? null : { year });
  return (
    <>
      <PictureLayer picture={reply.answer} side={side} opacity={opacity} height={side ? 12 : 2} />
      <OnMap of={reply} doing={t("Making the map")} />
    </>
  );
}

export function Backdrop() {
  const reply = useAnswer("backdrop_picture", setting("backdrop") ? {} : null);
  return (
    <>
      <PictureLayer picture={reply.answer} isSmooth height={3} />
      <OnMap of={reply} doing={t("Preparing the view")} />
    </>
  );
}

/** The latest image or map, pale enough to draw on. */
export function Underlay({ ground, opacity }: { ground: Ground; opacity?: number }) {
  const Layer = ground.is_imagery ? ImageOf : LandCoverOf;
  return <Layer ground={ground} year={ground.years.at(-1)} opacity={opacity} />;
}

export function OnMap(props: { of: Reply<unknown>; doing: string }) {
  return (
    <div class="on-map">
      <Status {...props} />
    </div>
  );
}

/** The classes of a map without samples are named in English. Any other name is the user's own. */
export function className(landClass: LandClass) {
  const usual: Record<string, string> = {
    water: t("Water"),
    trees: t("Trees"),
    grass: t("Grass"),
    green: t("Green"),
    building: t("Building"),
    built: t("Built"),
    paved: t("Paved"),
    bare: t("Bare"),
    crops: t("Crops"),
  };
  const name = say(landClass.name);
  return Object.hasOwn(usual, name) ? (usual[name] ?? name) : capital(name);
}

export const Swatch = ({ colour }: { colour: string }) => <span class="swatch" style={{ background: colour }} />;
