import { useState } from "preact/hooks";
import { useAnswer } from "../../questions";
import { isEmpty, isNamedIn, setting, study } from "../../server";
import type { Entry } from "../../types";
import { TextSetting } from "../../ui/fields";
import { Notes, Problem, Status } from "../../ui/status";
import { t } from "../../words";
import { lackOf, Panel, type StepProps } from "../order";
import { AddFiles } from "./adding";
import { EntryCard, identity } from "./entry";
import { LooseFiles } from "./loose";
import { Preview } from "./preview";

const keyOf = (entry: Entry) => JSON.stringify(identity(entry));

export function DataStep({ ground }: StepProps) {
  const entries = study.value?.entries ?? [];
  const [chosenKey, choose] = useState<string | null>(null);
  const chosen = entries.find((entry) => keyOf(entry) === chosenKey);
  const isGathered = setting("open_data") !== undefined;
  const isBare = isEmpty();
  const complete = useAnswer("completeness", isBare ? null : {});
  const found = useAnswer("folder_files").answer;
  const error = isBare ? undefined : (ground.error ?? complete.error);
  const culprit = error && entries.find((entry) => isNamedIn(error, entry));
  return (
    <main class="step">
      <Panel title={t("Data")} lead={t("Each file is shown as it was understood. Choose one to see or correct it.")}>
        <TextSetting path={["title"]} label={t("Title")} />
        <AddFiles />
        <LooseFiles found={found} />
        {!culprit && <Problem error={error} />}
        {isGathered && (
          <section>
            <h3>{t("Open data")}</h3>
            <p class="hint">{t("Whatever you do not add is gathered when a step first needs it, and then kept.")}</p>
          </section>
        )}
        <Notes notes={ground.notes} />
        {entries.length > 0 && (
          <section>
            <h3>{t("In the study")}</h3>
            <ul class="cards">
              {entries.map((entry) => (
                <EntryCard
                  key={keyOf(entry)}
                  entry={entry}
                  error={entry === culprit ? error : undefined}
                  isPlaced={!!found}
                  isOpen={entry === chosen}
                  onToggle={() => choose(entry === chosen ? null : keyOf(entry))}
                />
              ))}
            </ul>
          </section>
        )}
      </Panel>
      <Preview entry={chosen} ground={ground.status === "failed" ? undefined : ground.answer} title={lackOf(ground)}>
        {!isBare && !culprit && <Status of={ground} doing={t("Reading the files")} />}
      </Preview>
    </main>
  );
}
