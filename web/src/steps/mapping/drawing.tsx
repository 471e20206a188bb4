/** The tools that add and erase samples. */
import { useMemo, useState } from "preact/hooks";
import { point } from "../../map/geometry";
import { ShapeLayer } from "../../map/layers";
import { cased, faint, INK } from "../../map/looks";
import { BrushTool, ClickTool, PolygonTool } from "../../map/tools";
import type { Geometry } from "../../map/types";
import { useEdits } from "../../questions";
import type { Classes, LandClass } from "../../types";
import { Choices } from "../../ui/buttons";
import { Problem } from "../../ui/status";
import { t } from "../../words";
import { className } from "../ground";

const REGION_PIXELS = 70; // how far on the screen one click may reach

export function SampleTools({ chosen, year }: { chosen: LandClass; year: number }) {
  const [tool, setTool] = useState("region");
  const [width, setWidth] = useState(14);
  const { run, error, dismiss } = useEdits();
  const add = (edit: string, geometry: Geometry, radius = 0) =>
    run(edit, { geometry, radius, key: chosen.key, role: chosen.role, year });
  const erase = (geometry: Geometry, radius: number) => run("erase_samples", { geometry, radius, year });
  const name = className(chosen);
  const tools = [
    { value: "region", label: t("Region"), icon: "wand", key: "r" },
    { value: "brush", label: t("Brush"), icon: "brush", key: "b" },
    { value: "polygon", label: t("Polygon"), icon: "polygon", key: "p" },
    { value: "eraser", label: t("Erase"), icon: "eraser", key: "e" },
  ] as const;
  const hints: Record<string, string> = {
    region: t("Click on ground that is “{name}”. Drag to move the map.", { name }),
    brush: t("Paint over ground that is “{name}”. The right button moves the map.", { name }),
    polygon: t("Click each corner, and the last one twice."),
    eraser: t("Every sample that you touch is removed."),
  };
  return (
    <>
      <div class="float toolbar">
        <Choices<string> label={t("Tools")} choices={[...tools]} value={tool} onChange={setTool} />
        {(tool === "brush" || tool === "eraser") && (
          <input
            type="range"
            min="4"
            max="60"
            aria-label={t("Brush size")}
            title={t("Brush size")}
            value={width}
            onInput={(event) => setWidth(event.currentTarget.valueAsNumber)}
          />
        )}
      </div>
      <div class="tool-hint">{error ? <Problem error={error} onClose={dismiss} /> : <p>{hints[tool]}</p>}</div>
      {tool === "region" && <ClickTool onClick={(at, pixel) => add("add_region", point(at), REGION_PIXELS * pixel)} />}
      {tool === "brush" && (
        <BrushTool colour={chosen.colour} width={width} onStroke={(line, radius) => add("add_sample", line, radius)} />
      )}
      {tool === "polygon" && <PolygonTool colour={chosen.colour} onDraw={(polygon) => add("add_sample", polygon)} />}
      {tool === "eraser" && <BrushTool colour="#ffffff" width={width} onStroke={erase} />}
    </>
  );
}

export function SampleLayer({ found, year }: { found: Classes; year: number }) {
  const shapes = useMemo(() => found.samples.filter((each) => (each.year ?? year) === year), [found, year]);
  const looks = new Map(found.classes.map(({ value, colour }) => [value, cased(INK, 1, faint(colour, 0.85))]));
  return <ShapeLayer shapes={shapes} look={({ value }) => looks.get(value)} height={30} />;
}
