/** Files in the study's folder that it does not use yet. What each is taken for is only offered. */
import { useState } from "preact/hooks";
import { useAnswer, useEdits } from "../../questions";
import { study } from "../../server";
import type { LooseFile } from "../../types";
import { Button } from "../../ui/buttons";
import { NumberField, type Options, SelectField } from "../../ui/fields";
import { Problem } from "../../ui/status";
import { t } from "../../words";
import { slotNames } from "./words";

const FIRST_SHOWN = 12;
const plain = (name: string) => name.replaceAll("\\", "/").replace(/^\.\/|\/$|(@[\w:-]+)+$/g, "");

const shortName = (file: LooseFile) => file.name.replace(/^inputs\//, "");
const needsYear = (slot: string | null) => study.value?.slots[slot ?? ""]?.count.endsWith("year");
const asEdit = ({ slot, name, year }: LooseFile) => ({ slot, name, year: needsYear(slot) ? year : null });

export function LooseFiles() {
  const found = useAnswer("folder_files").answer ?? [];
  const [isAllShown, showAll] = useState(false);
  const [chosen, setChosen] = useState<Record<string, Partial<LooseFile>>>({});
  const { run, error } = useEdits();
  const loose = found.filter((file) => file.kind && !isUsed(file)).map((file) => ({ ...file, ...chosen[file.name] }));
  const unknown = found.filter((file) => !file.kind).map((file) => shortName(file));
  const ready = loose.filter((file) => file.slot && (file.year !== null || !needsYear(file.slot)));
  async function takeAll() {
    for (const file of ready) if (!(await run("use_file", asEdit(file)))) break;
  }
  return (
    <>
      {loose.length > 0 && (
        <details open>
          <summary>{t("Not used yet ({count})", { count: loose.length })}</summary>
          {ready.length > 2 && (
            <Button onClick={takeAll}>{t("Use these {count} as shown", { count: ready.length })}</Button>
          )}
          <Problem error={error} />
          <ul class="cards">
            {loose.slice(0, isAllShown ? undefined : FIRST_SHOWN).map((file) => (
              <li key={file.name} class="card offer" aria-label={file.name}>
                <strong class="name">{shortName(file)}</strong>
                <UseAs
                  file={file}
                  onChange={(news) => setChosen((last) => ({ ...last, [file.name]: { ...last[file.name], ...news } }))}
                />
              </li>
            ))}
          </ul>
          {!isAllShown && loose.length > FIRST_SHOWN && <Button onClick={() => showAll(true)}>{t("Show all")}</Button>}
        </details>
      )}
      {unknown.length > 0 && (
        <p class="hint name">{t("Of no kind that can be read: {names}", { names: unknown.slice(0, 8).join(", ") })}</p>
      )}
    </>
  );
}

function isUsed({ name, kind }: LooseFile) {
  const used = (study.value?.entries ?? []).map((entry) => plain(entry.name));
  return used.some(
    (each) =>
      [name, name.split("#")[0]].includes(each) ||
      each.startsWith(`${name}#`) ||
      (kind === "raster" && name.startsWith(`${each}/`)) ||
      (kind === "folder" && /\.jpe?g$/i.test(each) && each.startsWith(`${name}/`)),
  );
}

export function UseAs({ file, onChange }: { file: LooseFile; onChange: (news: Partial<LooseFile>) => void }) {
  const { run, error } = useEdits();
  const suits = (slot: string) => study.value?.slots[slot]?.kinds.some((kind) => kind === file.kind);
  const options: Options = Object.entries(slotNames()).filter(([slot]) => suits(slot));
  return (
    <>
      <div class="row">
        <SelectField
          label={t("It is")}
          hint={t("Choose…")}
          options={options}
          value={file.slot}
          onSave={(slot) => onChange({ slot })}
        />
        {needsYear(file.slot) && (
          <div class="narrow">
            <NumberField label={t("Year")} value={file.year} onSave={(year) => onChange({ year })} />
          </div>
        )}
        <Button look="main" disabled={!file.slot} onClick={() => run("use_file", asEdit(file))}>
          {t("Use")}
        </Button>
      </div>
      <Problem error={error} />
    </>
  );
}
