import { useState } from "preact/hooks";
import { holding, middleOf } from "../../map/geometry";
import { useAnswer, useEdits } from "../../questions";
import { setting } from "../../server";
import type { Palette, Site } from "../../types";
import { Button, IconButton } from "../../ui/buttons";
import { ListSetting, NumberSetting, type Options, SelectField, useSetting } from "../../ui/fields";
import { Notes, Problem } from "../../ui/status";
import { capital, say, t } from "../../words";
import { className } from "../ground";
import { Panel } from "../order";
import { PlanMap } from "./map";
import { ScoreCard } from "./scores";
import { chosenPlan, freeName, isSolving, useSolved, type WayProps, way } from "./shared";
import { Prices, SiteList } from "./sites";
import { RuleTools } from "./tools";

export function Solving({ ground, palette, drawn, parcels, tabs }: WayProps) {
  const solved = useSolved();
  const reply = solved.layouts;
  const [wanted, setWanted] = useState<string | null>(null);
  const { run, error } = useEdits();
  const plans = reply.answer ?? [];
  const plan = plans.find((each) => each.name === wanted) ?? plans[0];
  const hasBudget = setting("design", "budget") !== undefined;
  const rule = (purpose: string, { geometry, kind }: Site) =>
    run("add_sites", { purpose, plan: "", sites: [{ geometry, kind }] });
  const isLocked = (site: Site) => drawn.answer?.locked.some((each) => holding([site], middleOf(each)));
  async function copy() {
    const name = freeName(Object.keys(drawn.answer?.plans ?? {}));
    const sites = plan?.sites.map(({ geometry, kind }) => ({ geometry, kind }));
    if (await run("add_sites", { purpose: "plan", plan: name, sites })) {
      chosenPlan.value = name;
      way.value = "draw";
    }
  }
  function start() {
    isSolving.value = true;
  }
  return (
    <main class="step">
      <Panel
        title={t("Design")}
        lead={t("Give a budget and an aim, and the solver chooses the sites that do most for it.")}
      >
        {tabs}
        <NumberSetting path={["design", "budget"]} label={t("Budget")} hint={t("For example 2,000,000")} />
        <Aim />
        <Choice palette={palette} hasMap={ground.years.length > 0} />
        {reply.status === "idle" && (
          <Button look="main" disabled={!hasBudget} onClick={start}>
            {t("Find the best plan")}
          </Button>
        )}
        {plan && (
          <div class="row">
            <SelectField
              label={t("Plan")}
              options={plans.map((each) => [each.name, say(each.label)])}
              value={plan.name}
              onSave={setWanted}
            />
            <Button icon="pencil" disabled={!plan.sites.length} onClick={copy}>
              {t("Edit a copy")}
            </Button>
          </div>
        )}
        <Problem error={error} />
        <SiteList
          ground={ground}
          palette={palette}
          plan={plan}
          actions={(site) => (
            <>
              <IconButton
                icon="lock"
                label={t("Lock site {site}", { site: site.site })}
                isOn={isLocked(site)}
                onClick={() =>
                  isLocked(site)
                    ? run("remove_sites", { purpose: "locked", plan: "", geometry: site.geometry })
                    : rule("locked", site)
                }
              />
              <IconButton
                icon="bar"
                label={t("Bar site {site}", { site: site.site })}
                onClick={() => rule("barred", site)}
              />
            </>
          )}
        />
        {!!plan?.sites.length && <Notes notes={reply.notes} topics={["design"]} />}
        <Prices palette={palette} />
      </Panel>
      <section class="stage">
        <PlanMap ground={ground} palette={palette} plan={plan} parcels={parcels} rules={drawn.answer}>
          <RuleTools plan={plan} palette={palette} parcels={parcels} drawn={drawn.answer} />
        </PlanMap>
      </section>
      <ScoreCard plans={solved} plan={plan} empty={t("The best plan’s cost and gains appear here.")} />
    </main>
  );
}

function Aim() {
  const { value, save, problem } = useSetting<string | Record<string, number>>(["design", "objective"]);
  const offers = useAnswer("offers").answer ?? [];
  const aims: Record<string, string> = {
    access: t("More residents near green"),
    equity: t("Help the worst-served district"),
    supply: t("More green for each resident"),
    water: t("More residents near water"),
    heat: t("Cooler homes"),
    runoff: t("Less runoff"),
    ponding: t("Less standing water"),
    capture: t("Catch more runoff"),
    connectivity: t("Join up green spaces"),
    carbon: t("Store more carbon"),
  };
  const possible = Object.entries(aims).filter(([name]) => offers.some((offer) => offer.objective === name));
  const options: Options = [...possible, ["lqci", t("A better grade")]];
  const shown = typeof value === "object" ? Object.keys(value).join(" + ") : value;
  const usual = offers.some((offer) => offer.objective === "access") ? "access" : "lqci";
  return (
    <>
      <SelectField label={t("Aim")} options={options} value={shown ?? usual} onSave={save} />
      {problem}
    </>
  );
}

function Choice({ palette, hasMap }: { palette?: Palette; hasMap: boolean }) {
  const isGenerated = hasMap && !setting("design", "sites");
  const classes = useAnswer("classes", isGenerated ? {} : null).answer?.classes ?? [];
  const kinds = Object.entries(palette?.kinds ?? {}).map(([name, label]) => ({
    names: [name],
    label: capital(say(label)),
  }));
  const land = classes.map((each) => ({ names: [each.key, each.value, each.name.en], label: className(each) }));
  return (
    <details>
      <summary>{t("What may be built, and where")}</summary>
      <ListSetting
        path={["design", "kinds"]}
        label={t("Kinds of site")}
        hint={t("With none ticked, what suits the aim.")}
        options={kinds}
      />
      {isGenerated && (
        <ListSetting
          path={["design", "eligible"]}
          label={t("Land that sites may take")}
          hint={t("With none ticked, bare land and farmland.")}
          options={land}
        />
      )}
      <NumberSetting path={["design", "min_area_ha"]} label={t("Smallest site (ha)")} hint={t("Automatic")} />
    </details>
  );
}
