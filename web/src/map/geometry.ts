import { createEmpty, extend, getCenter } from "ol/extent";
import GeoJSON from "ol/format/GeoJSON";
import type OlGeometry from "ol/geom/Geometry";
import MultiPolygon from "ol/geom/MultiPolygon";
import Polygon from "ol/geom/Polygon";
import type { Extent, Feature, Geometry } from "./types";

const format = new GeoJSON();

export const toShape = (geometry: Geometry) => format.readGeometry(geometry) as OlGeometry;
export const toGeometry = (shape: OlGeometry) => format.writeGeometryObject(shape) as Geometry;
export const point = (at: number[]): Geometry => ({ type: "Point", coordinates: at });

export function extentOf(features: Feature[]): Extent | undefined {
  const extents = features.map((feature) => toShape(feature.geometry).getExtent());
  return extents.length ? extents.reduce((whole, each) => extend(whole, each), createEmpty()) : undefined;
}

export const holding = <Found extends Feature>(features: Found[], at: number[]) =>
  features.find((feature) => toShape(feature.geometry).intersectsCoordinate(at));

/** A point inside it. */
export function middleOf({ geometry }: Feature) {
  const shape = toShape(geometry);
  const polygon = shape instanceof MultiPolygon ? shape.getPolygon(0) : shape;
  return polygon instanceof Polygon ? polygon.getInteriorPoint().getCoordinates() : getCenter(shape.getExtent());
}
