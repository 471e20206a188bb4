/** The map. Its layers and tools are its children. */
import ScaleLine from "ol/control/ScaleLine";
import DragPan from "ol/interaction/DragPan";
import { defaults } from "ol/interaction/defaults";
import OlMap from "ol/Map";
import Projection from "ol/proj/Projection";
import View from "ol/View";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { IconButton } from "../ui/buttons";
import { t } from "../words";
import type { Extent, Plane } from "./types";

const FINEST = 1 / 400; // cells a pixel, at which a path shows on a Landsat grid
const MARGINS = [70, 30, 40, 30];
const views = new Map<string, View>();
const Context = createContext<{ map: OlMap; plane: Plane } | null>(null);

export function useMap() {
  const found = useContext(Context);
  if (!found) throw new Error("A layer must be inside a map.");
  return found;
}

/** Maps of one plane and purpose share it, so they move together and are found again as they were left. */
export function viewOf(plane: Plane, purpose = "") {
  const key = JSON.stringify([plane, purpose]);
  const metres = plane.unit_m ?? 1;
  const projection = new Projection({
    code: key,
    units: "m",
    metersPerUnit: metres,
    getPointResolution: (resolution) => resolution * metres,
  });
  const [, bottom = 0, right = 0] = plane.extent;
  const maxResolution = Math.max(right, -bottom) / 150;
  const limits = { extent: plane.extent, constrainOnlyCenter: true, minResolution: FINEST, maxResolution };
  const view = views.get(key) ?? new View({ projection, enableRotation: false, ...limits });
  views.set(key, view);
  return view;
}

export function show(view: View, extent: Extent, padding = MARGINS) {
  view.fit(extent, { padding, duration: view.isDef() ? 250 : 0 });
}

type Props = { plane: Plane; purpose?: string; home?: Extent; children: ComponentChildren };

export function MapView({ plane, purpose, home = plane.extent, children }: Props) {
  const target = useRef<HTMLDivElement>(null);
  const [isPlaced, setPlaced] = useState(false);
  const view = viewOf(plane, purpose);
  const map = useMemo(() => {
    // The other buttons move the map while the first one paints.
    const otherButtons = new DragPan({ condition: (event) => (event.originalEvent as PointerEvent).button > 0 });
    return new OlMap({
      moveTolerance: 4, // pixels, by which a hand may slip in a click
      view,
      controls: plane.unit_m ? [new ScaleLine()] : [],
      interactions: defaults({ doubleClickZoom: false, keyboard: true, onFocusOnly: false }).extend([otherButtons]),
    });
  }, [view]);

  useLayoutEffect(() => {
    map.setTarget(target.current ?? undefined);
    if (!view.isDef()) view.fit(home, { size: map.getSize(), padding: MARGINS });
    setPlaced(true);
    return () => map.setTarget(undefined);
  }, [map]);

  const zoom = (steps: number) => view.animate({ zoom: (view.getZoom() ?? 0) + steps, duration: 150 });
  return (
    <div class="map-frame">
      <div
        ref={target}
        class="map"
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is moved, zoomed and drawn on with keys
        tabIndex={0}
        aria-label={t("Map. Arrow keys move it, + and − zoom, and Enter uses the tool at its centre.")}
        onContextMenu={(event) => event.preventDefault()}
      />
      <div class="crosshair" />
      <div class="float zoom">
        <IconButton icon="plus" label={t("Zoom in")} onClick={() => zoom(1)} />
        <IconButton icon="minus" label={t("Zoom out")} onClick={() => zoom(-1)} />
        <IconButton icon="fit" label={t("Show all")} onClick={() => show(view, home)} />
      </div>
      {isPlaced && (
        <Context.Provider key={view.getProjection().getCode()} value={{ map, plane }}>
          {children}
        </Context.Provider>
      )}
    </div>
  );
}
