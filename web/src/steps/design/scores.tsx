/** What a plan costs and gains. */
import { useAnswer } from "../../questions";
import type { Effect, Plan } from "../../types";
import { Notes, Status } from "../../ui/status";
import { amount, capital, change, number, say, t } from "../../words";
import type { Plans } from "./shared";

const FIRST = ["green_served", "lqci", "heat_at_homes", "runoff_m3"];
const LEAST_GAP = 0.0005; // which would show as 0.0%

export const money = (value: number, plan: Plan) => `${number(value)} ${plan.currency}`.trim();

/** Those that a council asks about first come first. */
export function inOrder(effects: Effect[]) {
  const rank = ({ name }: Effect) => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
  return effects.toSorted((one, other) => rank(one) - rank(other));
}

export function Gain({ effect }: { effect?: Effect }) {
  if (!effect) return <span>–</span>;
  const gain = Number((effect.planned - effect.today).toFixed(4));
  const isBetter = gain > 0 === (effect.direction === "more");
  const unit = effect.unit === "%" ? t("points") : effect.unit;
  if (!gain) return <span class="gain">{t("no change")}</span>;
  return (
    <span class={isBetter ? "gain better" : "gain worse"}>
      {change(gain)} {unit}
    </span>
  );
}

export function ScoreCard({ plans, plan, empty }: { plans: Plans; plan?: Plan; empty: string }) {
  const { layouts: reply, gains } = plans;

  return (
    <aside class="side" aria-label={t("Cost and gains")}>
      <Status of={reply} doing={t("Working out the plan")} />
      {reply.status === "idle" && <Today hint={empty} />}
      {plan?.sites.length === 0 && (
        <div class="stack">
          <h3>{t("No site was chosen")}</h3>
          <Notes notes={reply.notes} topics={["design"]} />
        </div>
      )}
      {!!plan?.sites.length && (
        <div class="stack" aria-busy={reply.status !== "done"} aria-live="polite">
          <h3>{t("Cost")}</h3>
          <p class="figure">
            <strong>{number(plan.cost)}</strong>
            <span>{plan.currency}</span>
          </p>
          <p class="hint">
            {plan.has_placeholder_upkeep
              ? t("At placeholder rates in US dollars, upkeep is {cost} a year.", { cost: number(plan.upkeep) })
              : t("Upkeep is {cost} a year.", { cost: money(plan.upkeep, plan) })}{" "}
            {plan.has_placeholders && t("Some prices are placeholders. Give your own under “Prices and storm”.")}
          </p>
          {reply.status === "done" && (gains.status !== "working" || !gains.answer) && (
            <Status of={gains} doing={t("Measuring the city")} />
          )}
          <ul class="effects" aria-busy={gains.status !== "done"}>
            {inOrder(gains.answer?.[plan.name] ?? []).map((effect) => (
              <li key={effect.name}>
                <span>{capital(say(effect.label))}</span>
                <Gain effect={effect} />
                <small>
                  {amount(effect.today)} → {amount(effect.planned)} {effect.unit}
                </small>
              </li>
            ))}
          </ul>
          <Lacking effects={gains.answer?.[plan.name]} />
          {plan.gap !== null && (
            <p class="hint">
              {plan.gap < LEAST_GAP
                ? t("By the solver’s estimate, no plan for this budget is better.")
                : t("By the solver’s estimate, no plan for this budget is more than {gap}% better.", {
                    gap: number(100 * plan.gap, 1),
                  })}
            </p>
          )}
        </div>
      )}
    </aside>
  );
}

function Today({ hint }: { hint: string }) {
  const today = useAnswer("city_today");
  return (
    <>
      <p class="hint">{hint}</p>
      <h3>{t("Today")}</h3>
      <Status of={today} doing={t("Measuring the city")} />
      <ul class="effects">
        {inOrder(today.answer ?? []).map((effect) => (
          <li key={effect.name}>
            <span>{capital(say(effect.label))}</span>
            <span class="number">
              {amount(effect.today)} {effect.unit}
            </span>
          </li>
        ))}
      </ul>
      <Lacking effects={today.answer} />
    </>
  );
}

function Lacking({ effects }: { effects?: Effect[] }) {
  const lacks = (name: string) => effects && !effects.some((effect) => effect.name === name);
  return (
    <>
      {lacks("green_served") && <p class="hint">{t("To see who is served, add the residents in Data.")}</p>}
      {lacks("runoff_m3") && (
        <p class="hint">{t("Heat and runoff need a map whose every class has a role. Give those in Map.")}</p>
      )}
    </>
  );
}
