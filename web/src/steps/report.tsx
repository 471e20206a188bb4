import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { newAttempt, useAnswer } from "../questions";
import { root, stamps } from "../server";
import type { Results } from "../types";
import { Button } from "../ui/buttons";
import { type Options, SelectField, TextSetting, useSetting } from "../ui/fields";
import { Icon } from "../ui/icons";
import { Empty, Status } from "../ui/status";
import { language, number, t } from "../words";
import { Panel } from "./order";

/** The study as it was when a report was asked for. An edit does not start another by itself. */
const wantedFor = signal<string | undefined>(undefined);
const LANGUAGES: Options = [
  ["en", "English"],
  ["zh", "中文"],
];
const address = (name: string) => `${root}/results/${name.split("/").map(encodeURIComponent).join("/")}`;

export function ReportStep() {
  const isWanted = wantedFor.value === stamps.value.all;
  const making = useAnswer("report", isWanted ? {} : null);
  const attempt = useMemo(newAttempt, [making.status === "done"]);
  const listing = useAnswer("results", { attempt });
  const results = listing.answer;
  const ownLanguage = useSetting<string>(["language"]);
  const isMade = results?.files.some(({ name }) => name === "report.html");
  const isCurrent = results?.is_current || making.status === "done";
  const lack = results ? t("There is no report yet") : t("Looking for a report");
  function make() {
    wantedFor.value = stamps.value.all;
  }
  return (
    <main class="step">
      <Panel title={t("Report")} lead={t("One page that opens offline, with every table, map and drawing beside it.")}>
        <div class="pairs">
          <TextSetting path={["title"]} label={t("Title")} />
          <SelectField
            label={t("The report’s language")}
            options={LANGUAGES}
            value={ownLanguage.value ?? "en"}
            onSave={ownLanguage.save}
          />
        </div>
        {results && !isCurrent && making.status === "idle" && (
          <Button look="main" icon="file" onClick={make}>
            {isMade ? t("Update the report") : t("Make the report")}
          </Button>
        )}
        {making.status === "idle" && <Status of={listing} doing={t("Looking for a report")} />}
        <Status of={making} doing={t("Making the report")} />
        {results?.made_ms && (
          <p class={isCurrent ? "hint" : "callout"}>
            {t("Made {time}.", {
              time: new Date(results.made_ms).toLocaleString(language.value === "zh" ? "zh" : "en-GB"),
            })}{" "}
            {isCurrent ? t("It is up to date.") : t("The study has changed since.")}
          </p>
        )}
        {results && isMade && <Exports results={results} />}
      </Panel>
      <section class="stage">
        {isMade ? (
          <iframe key={results?.made_ms} title={t("Report")} src={address("report.html")} />
        ) : (
          <Empty icon="file" title={making.status === "working" ? t("Making the report") : lack}>
            <p>{t("It takes a minute or two for a city. Only what has changed is worked out again.")}</p>
          </Empty>
        )}
      </section>
    </main>
  );
}

function Exports({ results }: { results: Results }) {
  const main: Record<string, string> = {
    "report.html": t("The report"),
    "report.docx": t("The report, to edit in Word"),
    "results.xlsx": t("All tables, as a workbook"),
    "design/sheets.html": t("A sheet for each site"),
  };
  const folders: Record<string, string> = {
    maps: t("Land-cover maps"),
    services: t("Heat and stormwater"),
    design: t("Plans, drawings and 3D"),
    figures: t("Figures"),
    tables: t("Tables"),
  };
  const groupOf = (name: string) => folders[name.split("/")[0] ?? ""] ?? t("Other files");
  const link = ({ name, bytes }: Results["files"][0], label = name.slice(name.indexOf("/") + 1)) => (
    <li key={name}>
      <a class="item" href={address(name)} download>
        <Icon name="download" />
        <span class="clipped">{label}</span>
        <small>{bytes < 1e6 ? `${number(Math.ceil(bytes / 1e3))} kB` : `${number(bytes / 1e6, 1)} MB`}</small>
      </a>
    </li>
  );
  const others = results.files.filter(({ name }) => !main[name]);
  return (
    <section>
      <h3>{t("Downloads")}</h3>
      <ul class="list">
        {Object.entries(main).map(([wanted, label]) =>
          results.files.filter(({ name }) => name === wanted).map((file) => link(file, label)),
        )}
        <li>
          <a class="item" href={`${root}/results.zip`} download>
            <Icon name="folder" />
            <span class="clipped">{t("Everything, as one zip")}</span>
          </a>
        </li>
      </ul>
      {[...new Set(others.map(({ name }) => groupOf(name)))].map((group) => (
        <details key={group}>
          <summary>{group}</summary>
          <ul class="list">{others.filter(({ name }) => groupOf(name) === group).map((file) => link(file))}</ul>
        </details>
      ))}
      <p class="hint name">{t("They are all in {folder}.", { folder: results.folder })}</p>
    </section>
  );
}
