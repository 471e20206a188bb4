import { asArray } from "ol/color";
import type OlGeometry from "ol/geom/Geometry";
import MultiPolygon from "ol/geom/MultiPolygon";
import { Circle, Fill, Stroke, Style, Text } from "ol/style";

export const INK = "#1d2b27";
export const ACCENT = "#0b6455";
export const MARKER = "#ffd400";

export const faint = (colour: string, alpha: number) => [...asArray(colour).slice(0, 3), alpha];

/** For points and lines too. */
export function shape(line: string, width: number, fill?: string | number[], dash?: number[]) {
  const stroke = new Stroke({ color: line, width, lineDash: dash });
  const filled = fill ? new Fill({ color: fill }) : undefined;
  return new Style({ stroke, fill: filled, image: new Circle({ radius: 3.5, stroke, fill: filled }) });
}

/** A line that shows on any ground. */
export const cased = (line: string, width: number, fill?: string | number[]) => [
  shape("#fff", width + 2, fill),
  shape(line, width),
];

export function ring(colour: string, radius: number) {
  const circle = (color: string, width: number) => new Circle({ radius, stroke: new Stroke({ color, width }) });
  return [new Style({ image: circle(INK, 4.5) }), new Style({ image: circle(colour, 2.5) })];
}

export function label(text: string, isBadge = false) {
  const font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
  const badge = { fill: new Fill({ color: "#fff" }), backgroundFill: new Fill({ color: INK }), padding: [2, 3, 0, 5] };
  const haloed = { fill: new Fill({ color: INK }), stroke: new Stroke({ color: "#fff", width: 3 }) };
  return new Style({
    geometry: (feature) => largestPart(feature.getGeometry() as OlGeometry),
    text: new Text({ text, font, overflow: isBadge, offsetY: isBadge ? -14 : 0, ...(isBadge ? badge : haloed) }),
  });
}

function largestPart(geometry: OlGeometry) {
  if (!(geometry instanceof MultiPolygon)) return geometry;
  return geometry.getPolygons().sort((one, other) => other.getArea() - one.getArea())[0];
}
