import type { Facts } from "../../types";
import { amount, number, t } from "../../words";

export const slotNames = (): Record<string, string> => ({
  image: t("Image"),
  landcover: t("Finished land-cover map"),
  boundary: t("Boundary"),
  districts: t("Districts"),
  samples: t("Training samples"),
  model: t("Stored model"),
  reference: t("Checked points"),
  backdrop: t("Sharper image to check by"),
  population: t("Residents"),
  parks: t("Parks"),
  water: t("Water bodies"),
  streets: t("Streets"),
  osm: t("OpenStreetMap extract"),
  table: t("Yearbook table"),
  indicators: t("Indicators"),
  judgements: t("Experts’ judgements"),
  thermal: t("Thermal scene"),
  terrain: t("Terrain"),
  daily_rain: t("Daily rain"),
  sites: t("Candidate sites"),
  parcels: t("All parcels"),
  buildings: t("Buildings"),
  exclusions: t("Barred ground"),
  locked: t("Locked sites"),
  plan: t("Drawn plan"),
});

export const bandNames = (): Record<string, string> => ({
  blue: t("blue"),
  green: t("green"),
  red: t("red"),
  nir: t("near infrared"),
  swir1: t("short-wave infrared 1"),
  swir2: t("short-wave infrared 2"),
});

/** What was found in a file, in one line. */
export function inShort(facts: Facts) {
  const ways: Record<string, (n: string) => string> = {
    files: (n) => t("{n} files", { n }),
    width: (n) => t("{n} × {height} cells", { n, height: number(facts.height as number) }),
    cell_m: (n) => t("{n} m a cell", { n }),
    count: (n) => (facts.count === 1 ? t("1 shape") : t("{n} shapes", { n })),
    area_km2: (n) => `${n} km²`,
    people: (n) => t("{n} people", { n }),
    checked: (n) => t("{n} checked", { n }),
    columns: (n) => t("Columns: {n}", { n }),
    places: (n) => t("Places: {n}", { n }),
    years: (n) => t("Years: {n}", { n }),
    indicators: (n) => t("Indicators: {n}", { n }),
    judgements: (n) => t("Pairs judged: {n}", { n }),
    days: (n) => t("{n} days", { n }),
    yearly_mm: (n) => t("{n} mm a year", { n }),
    streets: (n) => t("{n} streets", { n }),
    parks: (n) => t("{n} parks", { n }),
  };
  const counted = Object.entries(ways).filter(
    ([name]) => typeof facts[name] === "number" && (name !== "years" || facts.years),
  );
  const parts = counted.map(([name, way]) => way(amount(facts[name] as number)));
  return [...parts, facts.system, facts.names].filter(Boolean).join(" · ");
}
