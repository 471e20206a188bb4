import { useState } from "preact/hooks";
import { useAnswer, useEdits } from "../../questions";
import { asList } from "../../server";
import type { Indicators } from "../../types";
import { Button } from "../../ui/buttons";
import { type Options, SelectField, TextField } from "../../ui/fields";
import { Problem } from "../../ui/status";
import { capital, say, t } from "../../words";
import { groupName } from "./names";

export function NewIndicator({ system, onAdded }: { system: Indicators; onAdded: (name: string) => void }) {
  const [isOpen, setOpen] = useState(!system.indicators.length);
  const [name, setName] = useState<string | null>(null);
  const [path, setPath] = useState<string | null>(null);
  const [newGroup, setNewGroup] = useState<string | null>(null);
  const [direction, setDirection] = useState<string | null>(null);
  const offers = useAnswer("offers", isOpen ? {} : null);
  const { run, error } = useEdits();
  const measures = offers.answer?.filter((offer) => offer.has_goalposts) ?? [];
  const options: Options = [
    ...system.columns.map((column): Options[0] => [column, t("{column} (table)", { column })]),
    ...measures.map((offer): Options[0] => [offer.name, capital(say(offer.label))]),
  ];
  const unused = options.filter(([each]) => !system.indicators.some((indicator) => indicator.name === each));
  const groups: Options = system.groups
    .filter((each) => each.path.length)
    .map((each) => [JSON.stringify(each.path), groupName(each)]);
  async function add() {
    const group = path ? JSON.parse(path) : asList(newGroup ?? undefined);
    if (name && (await run("add_indicator", { name, group, direction }))) {
      onAdded(name);
      setName(null);
      setDirection(null);
    }
  }
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{t("Add an indicator")}</summary>
      <SelectField
        label={t("Indicator")}
        hint={offers.status === "working" ? t("Reading…") : t("Choose…")}
        options={unused}
        value={name}
        onSave={setName}
      />
      {system.columns.includes(name ?? "") && (
        <SelectField
          label={t("Direction")}
          hint={t("Choose…")}
          options={[
            ["more", t("More is better")],
            ["less", t("Less is better")],
          ]}
          value={direction}
          onSave={setDirection}
        />
      )}
      <div class="row">
        <SelectField label={t("Group")} hint={t("A new group")} options={groups} value={path} onSave={setPath} />
        {!path && <TextField label={t("Its name")} value={newGroup} onSave={setNewGroup} />}
        <Button look="main" disabled={!name} onClick={add}>
          {t("Add")}
        </Button>
      </div>
      <Problem error={error} />
    </details>
  );
}
