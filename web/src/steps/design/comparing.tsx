import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { type Options, SelectField } from "../../ui/fields";
import { Status } from "../../ui/status";
import { capital, say, t } from "../../words";
import { Panel } from "../order";
import { PlanMap } from "./map";
import { Gain, inOrder, money } from "./scores";
import { type Plans, usePlans, useSolved, type WayProps } from "./shared";

const DRAWN = "drawn:";

function useSide(options: Options, usual: number, solved: Plans) {
  const [wanted, choose] = useState<string | null>(null);
  const [key, label] = options.find(([each]) => each === wanted) ?? options[usual] ?? [];
  const isDrawn = key?.startsWith(DRAWN) ?? false;
  const drawn = usePlans(key?.slice(DRAWN.length) ?? "", isDrawn);
  const { layouts, gains } = isDrawn ? drawn : solved;
  const found = layouts.answer?.find((each) => isDrawn || each.name === key);
  const plan = found && { ...found, effects: gains.answer?.[found.name] ?? [] };
  return { key, label, choose, drawn, plan };
}

export function Comparing({ ground, palette, drawn, tabs }: WayProps) {
  const solved = useSolved();
  const options: Options = [
    ...Object.keys(drawn.answer?.plans ?? {}).map((name): Options[0] => [DRAWN + name, name]),
    ...(solved.layouts.answer ?? []).map((plan): Options[0] => [plan.name, say(plan.label)]),
  ];
  const sides = [useSide(options, 0, solved), useSide(options, 1, solved)];
  const plans = sides.flatMap(({ plan }) => plan ?? []);
  const effects = new Map(inOrder(plans.flatMap((plan) => plan.effects)).map((effect) => [effect.name, effect]));
  const row = (heading: string, cell: (plan: (typeof plans)[0]) => ComponentChildren) => (
    <tr key={heading}>
      <th scope="row">{heading}</th>
      {sides.map(({ plan }, side) => (
        <td key={side} class="number">
          {plan ? cell(plan) : "–"}
        </td>
      ))}
    </tr>
  );
  return (
    <main class="step">
      <Panel isWide title={t("Design")} lead={t("Two plans, measured alike against today.")}>
        {tabs}
        {options.length < 2 && solved.layouts.status !== "working" && (
          <p class="callout">{t("This needs two plans. Draw another, or let the solver spend a budget.")}</p>
        )}
        {options.length > 0 && (
          <div class="pairs">
            {sides.map(({ key, choose }, side) => (
              <SelectField
                key={side}
                label={side ? t("On the right") : t("On the left")}
                options={options}
                value={key}
                onSave={choose}
              />
            ))}
          </div>
        )}
        {[solved, ...sides.map((side) => side.drawn)].map(({ layouts, gains }, position) => (
          <Status key={position} of={layouts.status === "done" ? gains : layouts} doing={t("Working out the plan")} />
        ))}
        {plans.length > 0 && (
          <table class="comparison">
            <thead>
              <tr>
                <td />
                {sides.map(({ label }, side) => (
                  <th key={side} class="number">
                    {label}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {row(t("Cost"), (plan) => money(plan.cost, plan))}
              {row(t("Upkeep a year"), (plan) => money(plan.upkeep, plan))}
              {row(t("Sites"), (plan) => plan.sites.length)}
              {[...effects.values()].map(({ name, label }) =>
                row(capital(say(label)), (plan) => <Gain effect={plan.effects.find((each) => each.name === name)} />),
              )}
            </tbody>
          </table>
        )}
      </Panel>
      {sides.map(({ label, plan }, side) => (
        <section key={side} class="stage half">
          <PlanMap ground={ground} palette={palette} plan={plan}>
            {label && <strong class="float toolbar caption">{label}</strong>}
          </PlanMap>
        </section>
      ))}
    </main>
  );
}
