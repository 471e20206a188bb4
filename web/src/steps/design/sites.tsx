import type { ComponentChildren } from "preact";
import { extentOf } from "../../map/geometry";
import { show, viewOf } from "../../map/map";
import type { Ground, Palette, Plan, Site } from "../../types";
import { NumberSetting, TextSetting } from "../../ui/fields";
import { amount, capital, number, say, t } from "../../words";

const AROUND = [150, 150, 150, 150]; // pixels around a site, in which its neighbours show

type Props = { ground: Ground; palette?: Palette; plan?: Plan; actions?: (site: Site) => ComponentChildren };

export function SiteList({ ground, palette, plan, actions }: Props) {
  if (!plan?.sites.length) return null;
  const goTo = (site: Site) => show(viewOf(ground.plane, "design"), extentOf([site]) ?? ground.plane.extent, AROUND);
  return (
    <section>
      <h3>{t("Sites ({count})", { count: plan.sites.length })}</h3>
      <ul class="sites">
        {plan.sites.map((site) => (
          <li key={site.site}>
            <button type="button" class="item" title={t("Show on the map")} onClick={() => goTo(site)}>
              <span class="badge">{site.site}</span>
              <span class="lines">
                <span>{capital(say(palette?.kinds[site.kind] ?? { en: site.kind, zh: site.kind }))}</span>
                <small>
                  {amount(site.area_ha)} ha · {number(site.cost)} {plan.currency}
                </small>
              </span>
            </button>
            {actions?.(site)}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Prices({ palette }: { palette?: Palette }) {
  return (
    <details>
      <summary>{t("Prices and storm")}</summary>
      <p class="hint">
        {t("The grey prices are placeholders in US dollars. They are not converted to your currency.")}
      </p>
      <div class="pairs">
        <TextSetting path={["design", "currency"]} label={t("Currency")} hint="USD" />
        <NumberSetting path={["services", "rain_mm"]} label={t("The storm’s rain (mm)")} hint="50" />
        {Object.entries(palette?.rates ?? {}).map(([name, { label, cost, unit }]) => (
          <NumberSetting
            key={name}
            path={["design", "rates", name]}
            label={`${capital(say(label))} (${unit === "each" ? t("each") : unit})`}
            hint={String(cost)}
          />
        ))}
      </div>
    </details>
  );
}
