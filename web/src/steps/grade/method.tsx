import { asList, setting } from "../../server";
import { NumberSetting, type Options, SelectField, SelectSetting, useSetting } from "../../ui/fields";
import { t } from "../../words";

export function Method({ hasExperts }: { hasExperts: boolean }) {
  const { value, save, problem } = useSetting<string[]>(["index", "weights"]);
  const weightings: Options = hasExperts
    ? [
        ["ahp+entropy", t("Experts’, combined with entropy")],
        ["ahp+critic", t("Experts’, combined with CRITIC")],
      ]
    : [
        ["equal", t("Equal")],
        ["entropy", t("Entropy, from the data")],
        ["critic", t("CRITIC, from the data")],
      ];
  return (
    <details>
      <summary>{t("Method")}</summary>
      <div class="pairs">
        <SelectField
          label={t("Weights")}
          hint={hasExperts ? t("Experts’ weights") : t("As given above")}
          options={weightings}
          value={asList(value).join("+")}
          onSave={(chosen) => save(chosen?.split("+") ?? null)}
        />
        <SelectSetting
          path={["index", "aggregate"]}
          label={t("Mean")}
          hint={t("Arithmetic")}
          options={[["geometric", t("Geometric")]]}
        />
        <NearSettings />
      </div>
      {problem}
    </details>
  );
}

function NearSettings() {
  if (!setting("access", "population")) return null;
  return (
    <>
      <NumberSetting path={["access", "distance_m"]} label={t("Near means within (m)")} hint="300" />
      <NumberSetting path={["access", "min_area_ha"]} label={t("A space counts from (ha)")} hint="0.5" />
    </>
  );
}
