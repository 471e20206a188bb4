/** Saaty's pairwise comparisons, for one expert and one group at a time. */
import { useId, useState } from "preact/hooks";
import { useEdits } from "../../questions";
import { setting } from "../../server";
import type { Group, Indicators, Judged } from "../../types";
import { Button, IconButton } from "../../ui/buttons";
import { NewName, type Options, SelectField, TickSetting } from "../../ui/fields";
import { Problem } from "../../ui/status";
import { number, percent, t } from "../../words";
import { groupName, memberName } from "./names";

const STRENGTHS = [9, 8, 7, 6, 5, 4, 3, 2];
const SCALE = [...STRENGTHS, 1, ...STRENGTHS.toReversed().map((each) => 1 / each)];
const size = (ratio: number) => Math.max(ratio, 1 / ratio);
const distance = (one: number, other: number) => Math.abs(Math.log(one / other));

export function Judgements({ system }: { system: Indicators }) {
  const [wanted, setExpert] = useState<string | null>(null);
  const [wantedPath, setPath] = useState<string | null>(null);
  const [isAdding, setAdding] = useState(false);
  const { run, error } = useEdits();
  const expert = wanted ?? system.experts[0] ?? t("Expert 1");
  const experts: Options = [...new Set([...system.experts, expert])].map((name) => [name, name]);
  const groups = system.groups.filter((each) => each.members.length > 1);
  const group = groups.find((each) => JSON.stringify(each.path) === wantedPath) ?? groups[0];
  if (!group) return <p class="callout">{t("There is nothing to compare until a group has two indicators.")}</p>;

  const options: Options = groups.map((each) => {
    const pairs = pairsOf(each, each.judged[expert]);
    const done = pairs.filter((pair) => pair.ratio !== null).length;
    return [JSON.stringify(each.path), `${groupName(each)} (${done}/${pairs.length})`];
  });
  const isAnyInconsistent = groups.some((each) => Object.values(each.judged).some((own) => !own.is_consistent));
  function add(name: string) {
    setExpert(name);
    setAdding(false);
  }
  async function remove() {
    if (await run("remove_expert", { expert })) setExpert(null);
  }
  return (
    <>
      <div class="row">
        <SelectField label={t("Expert")} options={experts} value={expert} onSave={setExpert} />
        <IconButton icon="plus" label={t("Add an expert")} onClick={() => setAdding(!isAdding)} />
        <IconButton
          icon="trash"
          label={t("Remove this expert")}
          disabled={!system.experts.includes(expert)}
          onClick={remove}
        />
      </div>
      {isAdding && <NewName label={t("The expert’s name")} action={t("Add")} onSubmit={add} />}
      <SelectField label={t("Within")} options={options} value={JSON.stringify(group.path)} onSave={setPath} />
      <Problem error={error} />
      <Consistency system={system} group={group} judged={group.judged[expert]} />
      <ul class="cards">
        {pairsOf(group, group.judged[expert]).map((pair) => (
          <PairCard
            key={JSON.stringify([expert, pair.one, pair.other])}
            system={system}
            group={group}
            expert={expert}
            pair={pair}
            onNamed={setExpert}
          />
        ))}
      </ul>
      {system.experts.length > 1 && (
        <p class="hint">{t("The experts are pooled by the geometric mean of their judgements.")}</p>
      )}
      {(isAnyInconsistent || setting("index", "accept_inconsistent") !== undefined) && (
        <TickSetting
          path={["index", "accept_inconsistent"]}
          label={t("Grade although judgements contradict each other")}
        />
      )}
    </>
  );
}

type Pair = { one: string[]; other: string[]; ratio: number | null };

/** Neighbours first, so that the first few link every member. */
function pairsOf({ members }: Group, judged?: Judged): Pair[] {
  return members.slice(1).flatMap((_, gap) =>
    members.slice(gap + 1).map((other, row) => ({
      one: members[row] ?? [],
      other,
      ratio: judged?.ratios[row]?.[row + gap + 1] ?? null,
    })),
  );
}

function Consistency({ system, group, judged }: { system: Indicators; group: Group; judged?: Judged }) {
  const ratio = judged?.consistency_ratio ?? null;
  let verdict = t("For each pair, choose the side that matters more. 9 is extremely, and 1 is equal.");
  if (judged && ratio === null) verdict = t("Judge a pair that links the others.");
  else if (judged?.is_consistent)
    verdict = t("Consistent: the ratio is {ratio}, and up to 0.10 passes.", { ratio: number(ratio, 2) });
  else if (judged)
    verdict = t("Inconsistent: the ratio is {ratio}, and up to 0.10 passes.", { ratio: number(ratio, 2) });
  return (
    <section class={judged && !judged.is_consistent ? "consistency amiss" : "consistency"}>
      <p role="status">{verdict}</p>
      <ul class="bars">
        {group.members.map((member) => {
          const weight = judged?.weights[member.at(-1) ?? ""];
          return (
            <li key={String(member)} class="item">
              <span class="clipped">{memberName(system, member)}</span>
              <span class="bar">
                <span style={{ width: `${100 * (weight ?? 0)}%` }} />
              </span>
              <span class="number">{percent(weight)}</span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}

type PairProps = { system: Indicators; group: Group; expert: string; pair: Pair; onNamed: (expert: string) => void };

function PairCard({ system, group, expert, pair, onNamed }: PairProps) {
  const id = useId();
  const { run, error } = useEdits();
  const [pending, setPending] = useState<{ ratio: number | null; over: Indicators } | null>(null);
  const ratio = pending?.over === system ? pending.ratio : pair.ratio;
  const keys = [pair.one.at(-1), pair.other.at(-1)];
  const one = memberName(system, pair.one);
  const other = memberName(system, pair.other);
  const judged = group.judged[expert];
  const worst = judged?.is_consistent ? null : judged?.reconsider;
  const implied = worst && worst.row === keys[0] && worst.column === keys[1] ? worst.implied : null;
  const nearest = SCALE.toSorted((a, b) => distance(a, implied ?? 1) - distance(b, implied ?? 1))[0] ?? 1;

  async function judge(value: number | null) {
    setPending({ ratio: value, over: system });
    if (!(await run("judge_pair", { expert, group: group.path, pair: keys, ratio: value }, onNamed))) setPending(null);
  }
  function inWords(value: number) {
    if (distance(value, 1) < 0.01) return t("They matter equally");
    return t("{name} matters {times} times as much", {
      name: value > 1 ? one : other,
      times: Number(size(value).toFixed(1)),
    });
  }
  return (
    <li class={implied ? "card pair amiss" : "card pair"}>
      <div class="row between ends">
        <span class={ratio && ratio > 1.01 ? "winner" : undefined}>{one}</span>
        <span class={ratio && ratio < 0.99 ? "winner" : undefined}>{other}</span>
      </div>
      <fieldset class="scale" aria-label={t("{one} against {other}", { one, other })}>
        {SCALE.map((value) => (
          <label key={value} title={inWords(value)}>
            <input
              type="radio"
              name={id}
              aria-label={inWords(value)}
              checked={ratio !== null && distance(ratio, value) < 0.01}
              onChange={() => judge(value)}
            />
            <span>{Math.round(size(value))}</span>
          </label>
        ))}
      </fieldset>
      <div class="row between">
        <small>{ratio === null ? t("Not judged") : inWords(ratio)}</small>
        <IconButton icon="close" label={t("Clear the answer")} disabled={ratio === null} onClick={() => judge(null)} />
      </div>
      {implied && (
        <div class="row between advice">
          <span>{t("Look at this one again. The others imply: {words}.", { words: inWords(nearest) })}</span>
          <Button onClick={() => judge(nearest)}>{t("Use")}</Button>
        </div>
      )}
      <Problem error={error} />
    </li>
  );
}
