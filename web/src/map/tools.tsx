/** Clicking, painting and drawing, each with the pointer or with Enter at the map's centre. */

import { noModifierKeys, primaryAction } from "ol/events/condition";
import type OlFeature from "ol/Feature";
import Draw from "ol/interaction/Draw";
import VectorLayer from "ol/layer/Vector";
import type MapBrowserEvent from "ol/MapBrowserEvent";
import VectorSource from "ol/source/Vector";
import { Circle, Fill, Stroke, Style } from "ol/style";
import { useEffect, useRef } from "preact/hooks";
import { pause } from "../server";
import { point, toGeometry } from "./geometry";
import { useLayer } from "./layers";
import { cased, faint } from "./looks";
import { useMap } from "./map";
import type { Geometry } from "./types";

const TOP = 100;
const LINGER_MS = 250; // for which a sketch stays after it is saved, until the study's own shape replaces it

function useLatest<Value>(value: Value) {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}

function useMapKeys(onKey: (key: string, centre: number[]) => void) {
  const { map } = useMap();
  const latest = useLatest(onKey);
  useEffect(() => {
    const element = map.getTargetElement();
    const listener = (event: KeyboardEvent) => latest.current(event.key, map.getView().getCenter() ?? []);
    element?.addEventListener("keydown", listener);
    return () => element?.removeEventListener("keydown", listener);
  }, [map]);
}

function useCursor(cursor: string) {
  const { map } = useMap();
  useEffect(() => {
    const style = map.getViewport()?.style;
    style?.setProperty("cursor", cursor);
    return () => void style?.removeProperty("cursor");
  }, [map, cursor]);
}

/** `pixel` is the size of one on the plane. */
export function ClickTool({ onClick }: { onClick: (at: number[], pixel: number) => unknown }) {
  const { map } = useMap();
  const use = useLatest((at: number[]) => onClick(at, map.getView().getResolution() ?? 1));
  useCursor("pointer");
  useMapKeys((key, centre) => key === "Enter" && use.current(centre));
  useEffect(() => {
    const listener = (event: MapBrowserEvent) => void use.current(event.coordinate);
    map.on("click", listener);
    return () => map.un("click", listener);
  }, [map]);
  return null;
}

function useDraw(make: () => Draw, look: () => Style | Style[], onEnd: (sketch: OlFeature) => unknown) {
  const { map } = useMap();
  const latest = useLatest({ look, onEnd });
  const draw = useRef<Draw | null>(null);
  const layer = useLayer(() => new VectorLayer({ source: new VectorSource() }), { height: TOP });
  useCursor("crosshair");
  useEffect(() => {
    const own = make();
    draw.current = own;
    own.getOverlay().setStyle(() => latest.current.look());
    own.on("drawend", async ({ feature }) => {
      feature.setStyle(latest.current.look());
      layer.getSource()?.addFeature(feature);
      await latest.current.onEnd(feature);
      await pause(LINGER_MS);
      layer.getSource()?.removeFeature(feature);
    });
    map.addInteraction(own);
    return () => void map.removeInteraction(own);
  }, [map]);
  return draw;
}

type BrushProps = { colour: string; width: number; onStroke: (line: Geometry, radius: number) => unknown };

/** `width` is in pixels. */
export function BrushTool({ colour, width, onStroke }: BrushProps) {
  const { map } = useMap();
  const paint = (line: Geometry) => onStroke(line, ((map.getView().getResolution() ?? 1) * width) / 2);
  const color = faint(colour, 0.75);
  const tip = new Circle({ radius: width / 2, fill: new Fill({ color }), stroke: new Stroke({ color: "#fff" }) });
  const latest = useLatest(paint);
  useDraw(
    () => {
      const draw = new Draw({
        type: "LineString",
        freehandCondition: (event) => (event.originalEvent as PointerEvent).button <= 0,
        condition: () => false,
      });
      // A dab is a stroke that never became a line.
      draw.on("drawabort", ({ feature }) => {
        const [x = 0, y = 0] = feature.getGeometry()?.getExtent() ?? [];
        latest.current(point([x, y]));
      });
      return draw;
    },
    () => new Style({ stroke: new Stroke({ color, width }), image: tip }),
    (sketch) => paint(geometryOf(sketch)),
  );
  useMapKeys((key, centre) => key === "Enter" && paint(point(centre)));
  return null;
}

export function PolygonTool({ colour, onDraw }: { colour: string; onDraw: (polygon: Geometry) => unknown }) {
  const corners = useRef<string[]>([]);
  const draw = useDraw(
    () => new Draw({ type: "Polygon", condition: (event) => noModifierKeys(event) && primaryAction(event) }),
    () => cased(colour, 2, faint(colour, 0.35)),
    (sketch) => onDraw(geometryOf(sketch)),
  );
  useMapKeys((key, centre) => {
    if (key === "Backspace") {
      draw.current?.removeLastPoint();
      corners.current.pop();
    } else if (key === "Escape") {
      draw.current?.abortDrawing();
      corners.current = [];
    } else if (key === "Enter" && corners.current.at(-1) !== String(centre)) {
      draw.current?.appendCoordinates([centre]);
      corners.current.push(String(centre));
    } else if (key === "Enter" && corners.current.length > 2) {
      draw.current?.finishDrawing();
      corners.current = [];
    }
  });
  return null;
}

function geometryOf(sketch: OlFeature) {
  const shape = sketch.getGeometry();
  return shape ? toGeometry(shape) : point([]);
}
