import type { Reply } from "../../questions";
import type { Accuracy, LandClass } from "../../types";
import { Status } from "../../ui/status";
import { amount, number, percent, t } from "../../words";
import { className } from "../ground";

export function AccuracyCard({ reply, classes }: { reply: Reply<Accuracy[]>; classes: LandClass[] }) {
  const years = reply.status === "failed" ? [] : (reply.answer ?? []);
  function nameOf(key: string) {
    const found = classes.find((each) => [String(each.key), each.name.en, each.name.zh].includes(key));
    return found ? className(found) : key;
  }
  return (
    <aside class="side" aria-label={t("Accuracy")} aria-busy={reply.status === "working"}>
      <h3>{t("Accuracy")}</h3>
      {reply.answer?.length === 0 && (
        <p class="hint">
          {t("It appears once every class of the map has two checked points, and sharpens as you go on.")}
        </p>
      )}
      {years.toReversed().map(({ year, overall, margin, classes: rows }) => (
        <section key={year}>
          <p class="figure">
            <strong>{number(100 * overall, 1)}%</strong>
            <span>{t("± {margin}, in {year}", { margin: number(100 * margin, 1), year })}</span>
          </p>
          <div class="interval">
            <span
              style={{
                left: `${100 * Math.max(overall - margin, 0)}%`,
                right: `${100 * Math.max(1 - overall - margin, 0)}%`,
              }}
            />
          </div>
          <p class="hint">{t("The margin is a 95% interval. With few points it is itself rough.")}</p>
          <table>
            <thead>
              <tr>
                <th>{t("Class")}</th>
                <th class="number" title={t("User’s accuracy: how much of what is mapped as this is right")}>
                  {t("Right")}
                </th>
                <th class="number" title={t("Producer’s accuracy: how much of it the map found")}>
                  {t("Found")}
                </th>
                <th class="number">{t("True ha")}</th>
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <tr key={row.class}>
                  <td>{nameOf(row.class)}</td>
                  <td class="number">{percent(row.users_accuracy)}</td>
                  <td class="number">{percent(row.producers_accuracy)}</td>
                  <td class="number">
                    {amount(row.adjusted_area)} <small>±{amount(row.area_margin)}</small>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      ))}
      <Status of={reply} doing={t("Working out the accuracy")} />
    </aside>
  );
}
