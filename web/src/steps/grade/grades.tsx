import { holding } from "../../map/geometry";
import { ShapeLayer } from "../../map/layers";
import { cased, faint, INK, label, shape } from "../../map/looks";
import { ClickTool } from "../../map/tools";
import { type Reply, useAnswer } from "../../questions";
import type { Grade, Grades, Ground } from "../../types";
import { Status } from "../../ui/status";
import { capital, change, number, say, t } from "../../words";
import { GroundMap, Swatch, Underlay } from "../ground";

const COLOURS: Record<string, string> = { I: "#4f9bcb", II: "#b5d7ea", III: "#f8d9a8", IV: "#e08a45" };
const UNGRADED = "#c9cfcc";
const CHOSEN = cased(INK, 2.5);
const colourOf = (grade?: Grade) => COLOURS[grade?.level ?? ""] ?? UNGRADED;

type Choosing = { shown?: Grade; onPlace: (place: string | null) => void };

export function DistrictMap({ ground, grades, shown, onPlace }: Choosing & { ground: Ground; grades?: Grades }) {
  const byPlace = new Map(grades?.rows.filter((row) => row.year === shown?.year).map((row) => [row.place, row]));
  const hasDistricts = ground.districts.length > 0;
  const floors = [...(grades?.thresholds ?? []).map((each) => `≥ ${number(each)}`), ""];
  return (
    <GroundMap ground={ground} purpose="grade">
      <Underlay ground={ground} opacity={hasDistricts ? 0.35 : 1} />
      <ShapeLayer
        shapes={ground.districts}
        look={({ name }) => {
          const grade = byPlace.get(name);
          return [shape("#fff", 1, faint(colourOf(grade), 0.78)), label(`${name}\n${number(grade?.lqci)}`)];
        }}
        lookKey={JSON.stringify([...byPlace.values()])}
        hasLabels
        height={10}
      />
      <ShapeLayer
        shapes={ground.districts}
        look={({ name }) => (name === shown?.place ? CHOSEN : undefined)}
        lookKey={shown?.place}
        height={25}
      />
      {hasDistricts && <ClickTool onClick={(at) => onPlace(holding(ground.districts, at)?.name ?? null)} />}
      {hasDistricts && grades && (
        <div class="float legend">
          {Object.entries(grades.levels).map(([level, name], position) => (
            <span key={level}>
              <Swatch colour={COLOURS[level] ?? UNGRADED} /> {capital(say(name))} <small>{floors[position]}</small>
            </span>
          ))}
        </div>
      )}
    </GroundMap>
  );
}

type CardProps = Choosing & { reply: Reply<Grades>; onYear: (year: number | null) => void };

export function GradeCard({ reply, shown, onPlace, onYear }: CardProps) {
  const grades = reply.answer;
  const intervals = useAnswer("intervals", reply.status === "done" ? {} : null).answer;
  const interval = intervals?.find((each) => each.place === shown?.place && each.year === shown?.year);
  const years = grades?.rows.filter((row) => row.place === shown?.place) ?? [];
  const places = grades?.rows.filter((row) => row.year === shown?.year) ?? [];
  const [whole, ...districts] = places;
  const ranked = whole ? [whole, ...districts.sort((one, other) => other.lqci - one.lqci)] : [];
  const level = shown && grades?.levels[shown.level];
  const first = years.find((row) => !row.is_doubtful);
  return (
    <aside class="side" aria-label={t("Grades")}>
      {(reply.status !== "working" || !grades) && <Status of={reply} doing={t("Working out the grades")} />}
      {reply.status === "idle" && <p class="hint">{t("The grades appear here.")}</p>}
      {grades && shown && level && (
        <div class="stack" aria-busy={reply.status !== "done"}>
          <h3>
            {shown.place} {shown.year}
          </h3>
          <p class="figure" aria-live="polite">
            <strong>{number(shown.shown, 1)}</strong>
            <span>{t("of 100")}</span>
            <span class="level" style={{ background: colourOf(shown) }}>
              {shown.level} · {say(level)}
            </span>
          </p>
          <p class="hint range">
            {interval &&
              t("Between {low} and {high}, allowing for other weights and for map error.", {
                low: number(interval.method_low, 1),
                high: number(interval.method_high, 1),
              })}
          </p>
          {!grades.has_standard && <p class="callout">{t("The levels only compare these places and years.")}</p>}
          {shown.is_doubtful && <p class="callout">{t("This year’s map is too doubtful to support a trend.")}</p>}
          {years.length > 1 && (
            <Bars
              title={
                first && first !== shown && !shown.is_doubtful
                  ? t("{change} since {year}", { change: change(shown.lqci - first.lqci), year: first.year ?? "" })
                  : t("By year")
              }
              rows={years}
              shown={shown}
              nameOf={(row) => (row.is_doubtful ? t("{year}, doubtful", { year: row.year ?? "" }) : String(row.year))}
              onChoose={(row) => onYear(row.year)}
            />
          )}
          {ranked.length > 1 && (
            <Bars
              title={t("By place")}
              rows={ranked}
              shown={shown}
              nameOf={(row) => row.place}
              onChoose={(row) => onPlace(row.place)}
            />
          )}
        </div>
      )}
      {reply.status === "working" && grades && <Status of={reply} doing={t("Working out the grades")} />}
    </aside>
  );
}

type BarsProps = {
  title: string;
  rows: Grade[];
  shown: Grade;
  nameOf: (row: Grade) => string;
  onChoose: (row: Grade) => void;
};

function Bars({ title, rows, shown, nameOf, onChoose }: BarsProps) {
  return (
    <section>
      <h4>{title}</h4>
      <ul class="bars">
        {rows.map((row) => (
          <li key={nameOf(row)}>
            <button type="button" class="item" aria-pressed={row === shown} onClick={() => onChoose(row)}>
              <span class="clipped" title={nameOf(row)}>
                {nameOf(row)}
              </span>
              <span class="bar">
                <span style={{ width: `${row.lqci}%`, background: row.is_doubtful ? UNGRADED : colourOf(row) }} />
              </span>
              <span class="number">{number(row.shown, 1)}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
