/** Files in the study's folder that it does not use yet. What each is taken for is only offered. */
import { useState } from "preact/hooks";
import { useEdits } from "../../questions";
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
const inUse = () => study.value?.entries ?? [];

type Claim = Pick<LooseFile, "name" | "slot" | "year">;
function areRivals(file: Claim, other: Claim) {
  if (file.slot !== other.slot || file.name === other.name) return false;
  const count = study.value?.slots[file.slot ?? ""]?.count;
  return count === "one" || (count === "one a year" && file.year === other.year);
}

export function LooseFiles({ found = [] }: { found?: LooseFile[] }) {
  const [isAllShown, showAll] = useState(false);
  const [chosen, setChosen] = useState<Record<string, Partial<LooseFile>>>({});
  const { run, error } = useEdits();
  const loose = found.filter((file) => file.kind && !isUsed(file)).map((file) => ({ ...file, ...chosen[file.name] }));
  const unknown = found.filter((file) => !file.kind).map((file) => shortName(file));
  const shown = loose.slice(0, isAllShown ? undefined : FIRST_SHOWN);
  const isContested = (file: LooseFile) => [...shown, ...inUse()].some((other) => areRivals(file, other));
  const ready = shown.filter(
    (file) => file.slot && (file.year !== null || !needsYear(file.slot)) && !isContested(file),
  );
  const takeAll = () => run("use_files", { files: ready.map(asEdit) });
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
            {shown.map((file) => (
              <li key={file.name} class="card offer" aria-label={file.name}>
                <strong class="name">{shortName(file)}</strong>
                {shown.some((other) => areRivals(file, other)) && (
                  <small>{t("Another file is offered for the same use, and the study takes only one.")}</small>
                )}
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
  const used = inUse().map((entry) => plain(entry.name));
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
        <Button look="main" disabled={!file.slot} onClick={() => run("use_files", { files: [asEdit(file)] })}>
          {inUse().some((other) => areRivals(file, other)) ? t("Use instead") : t("Use")}
        </Button>
      </div>
      <Problem error={error} />
    </>
  );
}
