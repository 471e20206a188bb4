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

export function LooseFiles() {
  const found = useAnswer("folder_files").answer ?? [];
  const [isAllShown, showAll] = useState(false);
  const used = (study.value?.entries ?? []).map((entry) => plain(entry.name));
  const isUsed = (file: LooseFile) =>
    used.some(
      (name) =>
        [file.name, file.name.split("#")[0]].includes(name) ||
        name.startsWith(`${file.name}#`) ||
        file.name.startsWith(`${name}/`) ||
        (file.kind === "folder" && name.startsWith(`${file.name}/`)),
    );
  const loose = found.filter((file) => !isUsed(file));
  if (!loose.length) return null;
  return (
    <details open>
      <summary>{t("Not used yet ({count})", { count: loose.length })}</summary>
      <ul class="cards">
        {loose.slice(0, isAllShown ? undefined : FIRST_SHOWN).map((file) => (
          <Offer key={file.name} file={file} />
        ))}
      </ul>
      {!isAllShown && loose.length > FIRST_SHOWN && <Button onClick={() => showAll(true)}>{t("Show all")}</Button>}
    </details>
  );
}

function Offer({ file }: { file: LooseFile }) {
  const [slot, setSlot] = useState(file.slot);
  const [year, setYear] = useState(file.year);
  const { run, error } = useEdits();
  const slots = study.value?.slots ?? {};
  const options: Options = Object.entries(slotNames()).filter(([name]) => slots[name]?.kinds.includes(file.kind));
  const needsYear = slots[slot ?? ""]?.count.endsWith("year");
  const use = () => run("use_file", { slot, name: file.name, year: needsYear ? year : null });
  return (
    <li class="card offer" aria-label={file.name}>
      <strong class="name">{file.name.replace(/^inputs\//, "")}</strong>
      <div class="row">
        <SelectField label={t("It is")} hint={t("Choose…")} options={options} value={slot} onSave={setSlot} />
        {needsYear && (
          <div class="narrow">
            <NumberField label={t("Year")} value={year} onSave={setYear} />
          </div>
        )}
        <Button look="main" disabled={!slot} onClick={use}>
          {t("Use")}
        </Button>
      </div>
      <Problem error={error} />
    </li>
  );
}
