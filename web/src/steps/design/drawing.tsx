import { useState } from "preact/hooks";
import { ask, useEdits } from "../../questions";
import type { Both } from "../../types";
import { IconButton } from "../../ui/buttons";
import { NewName, type Options, SelectField } from "../../ui/fields";
import { Notes, Problem, Status } from "../../ui/status";
import { t } from "../../words";
import { Panel } from "../order";
import { PlanMap } from "./map";
import { ScoreCard } from "./scores";
import { chosenPlan, freeName, usePlans, type WayProps } from "./shared";
import { Prices, SiteList } from "./sites";
import { PlanTools } from "./tools";

export function Drawing({ ground, palette, drawn, parcels, tabs }: WayProps) {
  const { run, error } = useEdits();
  const [isAdding, setAdding] = useState(false);
  const [refusal, setRefusal] = useState<Both>();
  const names = Object.keys(drawn.answer?.plans ?? {});
  const name = chosenPlan.value ?? names[0] ?? freeName([]);
  const plans = usePlans(name, names.includes(name));
  const reply = plans.layouts;
  const plan = reply.answer?.[0];
  const options: Options = [...new Set([...names, name])].map((each) => [each, each]);
  const target = { purpose: "plan", plan: name };
  function choose(chosen: string | null) {
    chosenPlan.value = chosen;
    setAdding(false);
  }
  async function add(wanted: string) {
    const checked = await ask("plan_name", { name: wanted }, new AbortController().signal);
    setRefusal(checked?.error);
    if (!checked?.answer) return false;
    choose(checked.answer);
  }
  async function remove() {
    if (await run("remove_plan", { plan: name })) choose(null);
  }
  return (
    <main class="step">
      <Panel title={t("Design")} lead={t("Draw sites on the map. Each is laid out, priced and set against today.")}>
        {tabs}
        <div class="row" inert={!drawn.answer}>
          <SelectField label={t("Plan")} options={options} value={name} onSave={choose} />
          <IconButton icon="plus" label={t("Add a plan")} onClick={() => setAdding(!isAdding)} />
          <IconButton icon="trash" label={t("Remove this plan")} disabled={!names.includes(name)} onClick={remove} />
        </div>
        {isAdding && (
          <NewName
            label={t("The plan’s name")}
            start={freeName(names)}
            action={t("Add")}
            onSubmit={add}
            onCancel={() => setAdding(false)}
          />
        )}
        <Problem error={isAdding ? refusal : null} />
        {!(drawn.status === "working" && drawn.answer) && <Status of={drawn} doing={t("Reading the files")} />}
        <Problem error={drawn.answer?.problem} />
        <Problem error={error} />
        <SiteList
          ground={ground}
          palette={palette}
          plan={plan}
          actions={({ site, geometry }) => (
            <IconButton
              icon="trash"
              label={t("Remove site {site}", { site })}
              onClick={() => run("remove_sites", { ...target, geometry })}
            />
          )}
        />
        <Notes notes={reply.notes} topics={["design"]} />
        <Prices palette={palette} />
      </Panel>
      <section class="stage">
        <PlanMap ground={ground} palette={palette} plan={plan} sketch={drawn.answer?.plans[name]} parcels={parcels}>
          {drawn.answer && <PlanTools name={name} palette={palette} parcels={parcels} drawn={drawn.answer} />}
        </PlanMap>
      </section>
      <ScoreCard plans={plans} plan={plan} empty={t("Draw a site, and its cost and gains appear here.")} />
    </main>
  );
}
