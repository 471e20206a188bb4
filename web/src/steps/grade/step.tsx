import { useState } from "preact/hooks";
import { useAnswer } from "../../questions";
import { Choices } from "../../ui/buttons";
import { Empty, Notes, Status } from "../../ui/status";
import { t } from "../../words";
import { lackOf, Panel, type StepProps } from "../order";
import { DistrictMap, GradeCard } from "./grades";
import { IndicatorList } from "./indicators";
import { Judgements } from "./judgements";

export function GradeStep({ ground }: StepProps) {
  const [tab, setTab] = useState("indicators");
  const [chosenPlace, setPlace] = useState<string | null>(null);
  const [chosenYear, setYear] = useState<number | null>(null);
  const system = useAnswer("indicators");
  const grades = useAnswer("grades", system.answer?.indicators.length ? {} : null);
  const rows = grades.answer?.rows ?? [];
  const place = rows.some((row) => row.place === chosenPlace) ? chosenPlace : rows[0]?.place;
  const own = rows.filter((row) => row.place === place);
  const shown = own.find((row) => row.year === chosenYear) ?? own.at(-1);
  const scores = useAnswer("scores", shown ? { place: shown.place, year: shown.year } : null);
  const tabs = [
    { value: "indicators", label: t("Indicators") },
    { value: "experts", label: t("Experts’ weights") },
  ];
  const found = ground.answer;
  return (
    <main class="step">
      <Panel isWide title={t("Grade")} lead={t("Choose what counts and how much. The grades follow at once.")}>
        <Choices label={t("Grade")} choices={tabs} value={tab} onChange={setTab} />
        <Status of={system} doing={t("Reading the files")} />
        {system.answer && tab === "indicators" && (
          <IndicatorList system={system.answer} shares={grades.answer?.weights} scores={scores.answer} />
        )}
        {system.answer && tab === "experts" && <Judgements system={system.answer} />}
        {tab === "indicators" && <Notes notes={grades.notes} topics={["index", "metrics"]} />}
      </Panel>
      <section class="stage" aria-busy={grades.status !== "done" && !!shown}>
        {found ? (
          <DistrictMap ground={found} grades={grades.answer} shown={shown} onPlace={setPlace} />
        ) : (
          <Empty icon="image" title={lackOf(ground)} />
        )}
      </section>
      <GradeCard reply={grades} shown={shown} onPlace={setPlace} onYear={setYear} />
    </main>
  );
}
