/** What a user can say about a file that was misunderstood. */
import { useState } from "preact/hooks";
import { useEdits } from "../../questions";
import { asList, setting, study } from "../../server";
import type { Entry, FileSummary, KeyPath } from "../../types";
import { Button } from "../../ui/buttons";
import {
  NumberSetting,
  type Options,
  SelectField,
  SelectSetting,
  TextField,
  TextSetting,
  useSetting,
} from "../../ui/fields";
import { Problem } from "../../ui/status";
import { t } from "../../words";
import { bandNames } from "./words";

export const SHAPES = /\.(gpkg|geojson|json|shp|km[lz]|fgb|gml|zip)(#[^@]+)?((?:@[\w:-]+)*)$/i;
const LEGENDS: Options = [
  ["worldcover", "ESA WorldCover"],
  ["esri", "Esri"],
  ["dynamic-world", "Dynamic World"],
  ["clcd", "CLCD"],
  ["nlcd", "NLCD"],
  ["corine", "CORINE"],
];

export function Corrections({ entry, summary, isAmiss }: { entry: Entry; summary: FileSummary; isAmiss: boolean }) {
  if (entry.slot === "table") return <OfTable path={entry.keys} />;
  const tags = entry.slot === "image" ? undefined : entry.name.match(SHAPES)?.[3];
  const isMapped = entry.slot === "image" || entry.slot === "landcover";
  const bands = summary.facts.bands as string[] | undefined;
  const fields: Record<string, [KeyPath, string]> = {
    districts: [["districts", "field"], t("Field that names them")],
    population: [["access", "field"], t("Field that counts the people")],
    samples: [["imagery", "field"], t("Field of classes")],
    reference: [["reference_field"], t("Field of classes")],
    landcover: [["landcover", "field"], t("Field of classes")],
  };
  const field = tags === undefined ? undefined : fields[entry.slot];
  const per: Options = [
    ["ha", t("People per hectare")],
    ["km2", t("People per km²")],
  ];
  return (
    <>
      {field && <SelectSetting path={field[0]} label={field[1]} options={summary.fields.map((name) => [name, name])} />}
      {isMapped && (summary.facts.cell_m === null || tags !== undefined || setting("cell_size_m") !== undefined) && (
        <NumberSetting path={["cell_size_m"]} label={t("Metres a cell")} hint={t("For example 0.5")} />
      )}
      {entry.slot === "image" && bands && <Bands entry={entry} stated={bands} />}
      {entry.slot === "landcover" && bands && (
        <SelectSetting path={["classes", "legend"]} label={t("Legend")} options={LEGENDS} />
      )}
      {entry.slot === "population" && bands && (
        <SelectSetting
          path={["access", "per"]}
          label={t("Its numbers are")}
          hint={t("People in each cell")}
          options={per}
        />
      )}
      {isMapped && bands && <Outside />}
      {tags !== undefined && <Tags entry={entry} tags={tags} isOpen={isAmiss || tags !== ""} />}
    </>
  );
}

function Outside() {
  const { value, save, problem } = useSetting<number | string>(["nodata"]);
  const saveText = (text: string | null) => save(text !== null && Number.isFinite(Number(text)) ? Number(text) : text);
  return (
    <>
      <TextField label={t("Value outside the map")} hint={t("Automatic")} value={value?.toString()} onSave={saveText} />
      {problem}
    </>
  );
}

function Tags({ entry, tags, isOpen }: { entry: Entry; tags: string; isOpen: boolean }) {
  const { run, error } = useEdits();
  const { slot, name, year } = entry;
  const save = (text: string | null) => run("tag_layer", { slot, name, year, tags: text?.split(/[\s,，]+/) ?? [] });
  return (
    <details open={isOpen}>
      <summary>{t("Misplaced, or garbled?")}</summary>
      <TextField
        label={t("Its true coordinate system or encoding")}
        hint="EPSG:4547, gcj02, bd09, gbk"
        value={tags.split("@").slice(1).join(", ")}
        onSave={save}
      />
      <Problem error={error} />
    </details>
  );
}

/** The study has one list of bands. Where a year has several files, each is taken to hold as many of them. */
function Bands({ entry, stated }: { entry: Entry; stated: string[] }) {
  const { value, save, problem } = useSetting<string[]>(["imagery", "bands"]);
  const files = study.value?.entries.filter((each) => each.slot === "image" && each.year === entry.year) ?? [];
  const isBandFile = stated.length === 1;
  const first = isBandFile ? files.findIndex((each) => each.name === entry.name) : 0;
  const usual = isBandFile ? files.map((_, position) => (position === first ? stated[0] : "")) : stated;
  const names = asList(value).length === usual.length ? asList(value) : usual;
  const other = (position: number) => `band ${position + 1}`;
  const rename = (at: number, name: string | null) =>
    save(names.map((each, position) => (position === at ? name : each !== name && each) || other(position)));
  return (
    <div class="pairs">
      {stated.map((_, own) => (
        <SelectField
          key={own}
          label={t("Band {number}", { number: first + own + 1 })}
          hint={t("Not known")}
          options={Object.entries(bandNames())}
          value={names[first + own] === other(first + own) ? null : names[first + own]}
          onSave={(chosen) => rename(first + own, chosen)}
        />
      ))}
      {problem}
    </div>
  );
}

function OfTable({ path }: { path: KeyPath }) {
  const auto = t("Automatic");
  const rows: Options = [
    ["places", t("Places")],
    ["indicators", t("Indicators")],
  ];
  const marks: Options = [
    [".", "1.5"],
    [",", "1,5"],
  ];
  const encodings: Options = ["utf-8", "gbk", "big5", "cp1252"].map((name) => [name, name.toUpperCase()]);
  return (
    <>
      <div class="pairs">
        <TextSetting path={[...path, "sheet"]} label={t("Sheet")} hint={auto} />
        <TextSetting path={[...path, "place_column"]} label={t("Column of places")} hint={auto} />
        <TextSetting path={[...path, "place"]} label={t("Only this place")} hint={t("All")} />
        <NumberSetting path={[...path, "year"]} label={t("Year, if it states none")} />
        <SelectSetting path={[...path, "rows"]} label={t("Its rows are")} options={rows} />
        <SelectSetting path={[...path, "decimal"]} label={t("Decimal mark")} options={marks} />
        <SelectSetting path={[...path, "encoding"]} label={t("Encoding")} options={encodings} />
      </div>
      <Spellings path={[...path, "rename_places"]} />
    </>
  );
}

function Spellings({ path }: { path: KeyPath }) {
  const [inTable, setInTable] = useState<string | null>(null);
  const [inStudy, setInStudy] = useState<string | null>(null);
  const { run, error } = useEdits();
  async function add() {
    if (inTable && inStudy && (await run("change_setting", { path: [...path, inTable], value: inStudy }))) {
      setInTable(null);
      setInStudy(null);
    }
  }
  return (
    <details>
      <summary>{t("A place is spelt otherwise?")}</summary>
      {Object.keys(setting<object>(...path) ?? {}).map((name) => (
        <TextSetting key={name} path={[...path, name]} label={name} />
      ))}
      <div class="row">
        <TextField label={t("In the table")} value={inTable} onSave={setInTable} />
        <TextField label={t("In the study")} value={inStudy} onSave={setInStudy} />
        <Button onClick={add}>{t("Add")}</Button>
      </div>
      <Problem error={error} />
    </details>
  );
}
