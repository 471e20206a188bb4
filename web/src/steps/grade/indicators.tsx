import { useState } from "preact/hooks";
import { useEdits } from "../../questions";
import type { Group, Indicator, Indicators, Score } from "../../types";
import { Button } from "../../ui/buttons";
import { NumberField, type Options, SelectField } from "../../ui/fields";
import { Problem } from "../../ui/status";
import { amount, capital, number, percent, say, t } from "../../words";
import { NewIndicator } from "./adding";
import { Method } from "./method";
import { groupName, isSamePath } from "./names";

type Props = { system: Indicators; shares?: Record<string, number>; scores?: Score[] };

/** Whether some expert has compared it with one of its siblings. */
function isJudged(system: Indicators, path: string[]) {
  const parent = system.groups.find((group) => isSamePath(group.path, path.slice(0, -1)));
  const row = parent?.members.findIndex((member) => isSamePath(member, path)) ?? -1;
  return Object.values(parent?.judged ?? {}).some(({ ratios }) => (ratios[row]?.filter(Boolean).length ?? 0) > 1);
}

export function IndicatorList({ system, shares, scores }: Props) {
  const [open, setOpen] = useState<string | null>(null);
  return (
    <>
      {system.groups.map((group) => {
        const own = system.indicators.filter((each) => isSamePath(each.group, group.path));
        const under = system.indicators.filter((each) =>
          isSamePath(each.group.slice(0, group.path.length), group.path),
        );
        const share = shares && under.reduce((sum, each) => sum + (shares[each.name] ?? 0), 0);
        if (!own.length && !group.path.length) return null;
        return (
          <section key={String(group.path)} class="group">
            {group.path.length > 0 && (
              <GroupHeading group={group} share={share} isJudged={isJudged(system, group.path)} />
            )}
            <ul class="cards">
              {own.map((each) => (
                <IndicatorCard
                  key={each.name}
                  indicator={each}
                  share={shares?.[each.name]}
                  score={scores?.find((score) => score.indicator === each.name)}
                  isJudged={isJudged(system, [...each.group, each.name])}
                  isOpen={open === each.name}
                  onToggle={() => setOpen(open === each.name ? null : each.name)}
                />
              ))}
            </ul>
          </section>
        );
      })}
      <NewIndicator system={system} onAdded={setOpen} />
      <Method hasExperts={system.experts.length > 0} />
    </>
  );
}

function GroupHeading({ group, share, isJudged }: { group: Group; share?: number; isJudged: boolean }) {
  const { run, error } = useEdits();
  const weigh = (weight: number | null) => run("weigh_group", { group: group.path, weight: weight ?? 1 });
  return (
    <>
      <div class="row group-heading">
        <h3>{groupName(group)}</h3>
        <span class="hint">{share !== undefined && t("{share} of the grade", { share: percent(share) })}</span>
        {isJudged ? (
          <small>{t("weighed by experts")}</small>
        ) : (
          <NumberField label={t("Weight")} value={group.weight} onSave={weigh} />
        )}
      </div>
      <Problem error={error} />
    </>
  );
}

type CardProps = {
  indicator: Indicator;
  share?: number;
  score?: Score;
  isJudged: boolean;
  isOpen: boolean;
  onToggle: () => void;
};

function IndicatorCard({ indicator, share, score, isJudged, isOpen, onToggle }: CardProps) {
  const { run, error } = useEdits();
  /** Goalposts are saved as a pair, so the first of two new ones waits here. */
  const [half, setHalf] = useState<Partial<Indicator>>({});
  const { name, direction, weight, low, high } = { ...indicator, ...half };
  const change = (values: object) => run("change_indicator", { name, values });
  async function moveGoalpost(moved: Partial<Indicator>) {
    const pair = Object.values(moved).includes(null) ? { low: null, high: null } : { low, high, ...moved };
    if ((pair.low === null) !== (pair.high === null)) return setHalf(moved);
    const isSaved = await change(pair);
    setHalf(isSaved ? {} : pair);
  }
  const hasValue = score !== undefined && score.value !== null;
  const directions: Options = [
    ["more", t("More is better")],
    ["less", t("Less is better")],
  ];
  const ends = direction === "less" ? [t("Scores 100 at"), t("Scores 0 at")] : [t("Scores 0 at"), t("Scores 100 at")];
  const [lowLabel = "", highLabel = ""] = direction === "range" ? [t("Lower goalpost"), t("Upper goalpost")] : ends;
  return (
    <li class={isOpen ? "card open" : "card"}>
      <button type="button" class="item indicator" aria-expanded={isOpen} onClick={onToggle}>
        <span class="lines">
          <span>{capital(say(indicator.label))}</span>
          <small>
            {hasValue && `${amount(score.value)} ${say(indicator.unit)} · `}
            {score && !hasValue
              ? t("No value for this place and year")
              : t("{share} of the grade", { share: percent(share) })}
          </small>
        </span>
        <span class="bar" title={t("Score")}>
          <span style={{ width: `${hasValue ? Math.max(score.score, 0) : 0}%` }} />
        </span>
        <span class="number">{number(hasValue ? score.score : null)}</span>
      </button>
      {isOpen && (
        <div class="inside">
          <div class="pairs">
            <SelectField
              label={t("Direction")}
              options={direction === "range" ? [...directions, ["range", t("A range is best")]] : directions}
              value={direction}
              onSave={(value) => change({ direction: value })}
            />
            {isJudged ? (
              <small>{t("weighed by experts")}</small>
            ) : (
              <NumberField
                label={t("Weight in its group")}
                value={weight}
                onSave={(value) => change({ weight: value ?? 1 })}
              />
            )}
            <NumberField
              label={lowLabel}
              hint={t("Automatic")}
              value={low}
              onSave={(value) => moveGoalpost({ low: value })}
            />
            <NumberField
              label={highLabel}
              hint={t("Automatic")}
              value={high}
              onSave={(value) => moveGoalpost({ high: value })}
            />
          </div>
          {(low === null) !== (high === null) && (
            <p class="callout">{t("Give the other goalpost too, and both are saved.")}</p>
          )}
          <Problem error={error} />
          <Button look="quiet" icon="trash" onClick={() => run("remove_indicator", { name })}>
            {t("Remove this indicator")}
          </Button>
        </div>
      )}
    </li>
  );
}
