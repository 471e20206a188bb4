import { createEmpty, extend } from "ol/extent";
import GeoJSON from "ol/format/GeoJSON";
import type OlGeometry from "ol/geom/Geometry";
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
