/** The tools that put sites in a drawn plan, or lock and bar ground for the solver. */
import { useState } from "preact/hooks";
import { holding, point } from "../../map/geometry";
import { ACCENT } from "../../map/looks";
import { ClickTool, PolygonTool } from "../../map/tools";
import type { Feature, Geometry } from "../../map/types";
import { useEdits } from "../../questions";
import type { Drawn, Palette, Plan } from "../../types";
import { Choices } from "../../ui/buttons";
import type { IconName } from "../../ui/icons";
import { Problem } from "../../ui/status";
import { capital, say, t } from "../../words";
import { BARRED, LOCKED } from "./map";

type Tool = { value: string; label: string; icon: IconName; key: string; hint: string };
type Props = { palette?: Palette; parcels?: Feature[]; drawn?: Drawn };

function useToolbar(tools: Tool[], palette: Palette | undefined, kinded: string[]) {
  const [tool, setTool] = useState(tools[0]?.value ?? "");
  const [kind, setKind] = useState("park");
  const { run, error, dismiss } = useEdits();
  const toolbar = (
    <>
      <div class="float toolbar">
        <Choices label={t("Tools")} choices={tools} value={tool} onChange={setTool} />
        {kinded.includes(tool) && (
          <select aria-label={t("Kind of site")} value={kind} onChange={(event) => setKind(event.currentTarget.value)}>
            {Object.entries(palette?.kinds ?? {}).map(([value, name]) => (
              <option key={value} value={value}>
                {capital(say(name))}
              </option>
            ))}
          </select>
        )}
      </div>
      <div class="tool-hint">
        {error ? <Problem error={error} onClose={dismiss} /> : <p>{tools.find(({ value }) => value === tool)?.hint}</p>}
      </div>
    </>
  );
  return { tool, kind, run, toolbar };
}

export function PlanTools({ name, palette, parcels = [], drawn }: Props & { name: string }) {
  const all: Tool[] = [
    {
      value: "draw",
      label: t("Draw"),
      icon: "polygon",
      key: "p",
      hint: t("Click each corner, and the last one twice."),
    },
    {
      value: "pick",
      label: t("Parcels"),
      icon: "parcel",
      key: "l",
      hint: t("Click a parcel to put it in the plan, or to take it out."),
    },
    { value: "remove", label: t("Remove"), icon: "eraser", key: "e", hint: t("Click a site to take it out.") },
  ];
  const tools = all.filter(({ value }) => value !== "pick" || parcels.length);
  const { tool, kind, run, toolbar } = useToolbar(tools, palette, ["draw", "pick"]);
  const target = { purpose: "plan", plan: name };
  const add = (geometry: Geometry) => run("add_sites", { ...target, sites: [{ geometry, kind }] });
  const remove = (at: number[]) => run("remove_sites", { ...target, geometry: point(at) });
  function pick(at: number[]) {
    const parcel = holding(parcels, at);
    if (holding(drawn?.plans[name] ?? [], at)) remove(at);
    else if (parcel) add(parcel.geometry);
  }
  return (
    <>
      {toolbar}
      {tool === "draw" && <PolygonTool colour={ACCENT} onDraw={add} />}
      {tool !== "draw" && <ClickTool onClick={tool === "pick" ? pick : remove} />}
    </>
  );
}

export function RuleTools({ plan, palette, parcels = [], drawn }: Props & { plan?: Plan }) {
  const tools: Tool[] = [
    {
      value: "locked",
      label: t("Lock"),
      icon: "lock",
      key: "k",
      hint: t("Click a site or a parcel that every plan must have. Click again to free it."),
    },
    {
      value: "barred",
      label: t("Bar"),
      icon: "bar",
      key: "x",
      hint: t("Click a site or a parcel that no plan may have. Click again to free it."),
    },
    {
      value: "draw locked",
      label: t("Lock an area"),
      icon: "polygon",
      key: "p",
      hint: t("Click each corner, and the last one twice."),
    },
    {
      value: "draw barred",
      label: t("Bar an area"),
      icon: "polygon",
      key: "a",
      hint: t("Click each corner, and the last one twice."),
    },
  ];
  const { tool, kind, run, toolbar } = useToolbar(tools, palette, ["draw locked"]);
  const purpose = tool.endsWith("locked") ? "locked" : "barred";
  const add = (geometry: Geometry, ownKind: string | null = kind) =>
    run("add_sites", { purpose, plan: "", sites: [{ geometry, kind: ownKind }] });
  function toggle(at: number[]) {
    const site = holding(plan?.sites ?? [], at);
    const found = site ?? holding(parcels, at);
    if (holding(drawn?.[purpose] ?? [], at)) run("remove_sites", { purpose, plan: "", geometry: point(at) });
    else if (found) add(found.geometry, site?.kind ?? null);
  }
  return (
    <>
      {toolbar}
      {tool.startsWith("draw") ? (
        <PolygonTool colour={purpose === "locked" ? LOCKED : BARRED} onDraw={add} />
      ) : (
        <ClickTool onClick={toggle} />
      )}
    </>
  );
}
