import OlFeature from "ol/Feature";
import type BaseLayer from "ol/layer/Base";
import ImageLayer from "ol/layer/Image";
import TileLayer from "ol/layer/Tile";
import VectorLayer from "ol/layer/Vector";
import VectorImageLayer from "ol/layer/VectorImage";
import ImageStatic from "ol/source/ImageStatic";
import TileImage from "ol/source/TileImage";
import VectorSource from "ol/source/Vector";
import type Style from "ol/style/Style";
import TileGrid from "ol/tilegrid/TileGrid";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { root } from "../server";
import { toShape } from "./geometry";
import { useMap } from "./map";
import type { Extent, Feature, Picture } from "./types";

const TILE = 256;
const MANY_SHAPES = 2000; // which are drawn once to an image, and moved as that

/** Higher layers lie on top. */
type Placing = { height: number; opacity?: number };

export function useLayer<Layer extends BaseLayer>(make: () => Layer, placing: Placing, remake: unknown[] = []) {
  const { map } = useMap();
  const layer = useMemo(make, remake);
  useEffect(() => {
    map.addLayer(layer);
    return () => void map.removeLayer(layer);
  }, [map, layer]);
  layer.setZIndex(placing.height);
  layer.setOpacity(placing.opacity ?? 1);
  return layer;
}

type PictureProps = Placing & { picture?: Picture; isSmooth?: boolean; side?: "before" };

export function PictureLayer({ picture, isSmooth = false, side, ...placing }: PictureProps) {
  const { map, plane } = useMap();
  const layer = useLayer(() => new TileLayer({ className: side ?? "ol-layer", preload: 3 }), placing, [side]);
  useEffect(() => {
    if (!picture) return layer.setSource(null);
    const { key, top, extent, cell } = picture;
    const resolutions = Array.from({ length: top + 1 }, (_, zoom) => cell * 2 ** (top - zoom));
    const source = new TileImage({
      projection: map.getView().getProjection(),
      tileGrid: new TileGrid({ extent, resolutions, tileSize: [TILE, TILE * plane.aspect] }),
      tileUrlFunction: ([zoom = 0, column, row]) => `${root}/tiles/${key}/${top - zoom}/${column}/${row}`,
      interpolate: isSmooth,
      transition: 0,
      zDirection: -1,
    });
    layer.setSource(source);
  }, [layer, picture?.key, isSmooth]);
  return null;
}

export function PatchLayer({ url, extent, ...placing }: Placing & { url: string; extent: Extent }) {
  const { map } = useMap();
  const layer = useLayer(() => new ImageLayer(), placing);
  useEffect(() => {
    const projection = map.getView().getProjection();
    layer.setSource(new ImageStatic({ url, imageExtent: extent, projection, interpolate: false }));
  }, [url]);
  return null;
}

type ShapeProps<Shape> = Placing & {
  shapes: Shape[] | undefined;
  look: (shape: Shape) => Style | Style[] | undefined;
  /** What the look depends on besides the shape. */
  lookKey?: unknown;
  hasLabels?: boolean;
};

export function ShapeLayer<Shape extends Feature>({ shapes, look, lookKey, hasLabels, ...placing }: ShapeProps<Shape>) {
  const latest = useRef(look);
  latest.current = look;
  const isMany = (shapes?.length ?? 0) > MANY_SHAPES;
  const layer = useLayer(
    () => {
      const options = { style: (feature: { get(key: string): Shape }) => latest.current(feature.get("shape")) };
      return isMany ? new VectorImageLayer(options) : new VectorLayer({ ...options, declutter: hasLabels });
    },
    placing,
    [isMany],
  );
  useEffect(() => {
    const features = (shapes ?? []).map((shape) => new OlFeature({ geometry: toShape(shape.geometry), shape }));
    layer.setSource(new VectorSource({ features }));
  }, [layer, shapes]);
  useEffect(() => layer.changed(), [lookKey]);
  return null;
}
