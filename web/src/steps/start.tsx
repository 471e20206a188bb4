import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { newAttempt, useAnswer } from "../questions";
import { refresh, study } from "../server";
import { Button } from "../ui/buttons";
import { NewName } from "../ui/fields";
import { Icon, type IconName } from "../ui/icons";
import { Status } from "../ui/status";
import { language, number, t } from "../words";

export function Start() {
  return (
    <main class="start">
      <header>
        <h2>{t("How green is your city, and what would make it better?")}</h2>
        <p>{t("Map its water and green space, grade it, design what is missing, and hand in a report.")}</p>
      </header>
      <div class="ways">
        <FromPlace />
        <FromFiles />
        <FromDemo />
      </div>
      <p class="hint">{t("The study is kept in {folder}.", { folder: study.value?.folder ?? "" })}</p>
    </main>
  );
}

function Way(props: { icon: IconName; title: string; text: string; children: ComponentChildren }) {
  return (
    <section class="way">
      <Icon name={props.icon} />
      <h3>{props.title}</h3>
      <p>{props.text}</p>
      {props.children}
    </section>
  );
}

function useAttempt<Name extends "places" | "start_from_place" | "start_from_files" | "start_from_demo">(name: Name) {
  const [values, setValues] = useState<Record<string, unknown> | null>(null);
  const reply = useAnswer(name, values);
  useEffect(() => {
    if (reply.status === "done") refresh();
  }, [reply.status]);
  const begin = (given: object = {}) => setValues({ ...given, language: language.value, attempt: newAttempt() });
  return { reply, begin, values };
}

function FromPlace() {
  const search = useAttempt("places");
  const start = useAttempt("start_from_place");
  function find(name: string) {
    search.begin({ name });
    return false;
  }
  return (
    <Way
      icon="pin"
      title={t("From a place’s name")}
      text={t("Land cover, residents, parks and streets are gathered from open data. This needs the internet.")}
    >
      <NewName label={t("City and country")} action={t("Search")} onSubmit={find} />
      <Status of={search.reply} doing={t("Searching")} />
      <ul class="list">
        {search.reply.answer?.map((place, position) => (
          <li key={position}>
            <button
              type="button"
              class="item"
              disabled={start.reply.status === "working"}
              onClick={() => start.begin({ name: search.values?.name, choice: position + 1 })}
            >
              <span>{place.name}</span>
              <small>{place.area_km2 === null ? t("no outline") : `${number(place.area_km2)} km²`}</small>
            </button>
          </li>
        ))}
      </ul>
      <Status of={start.reply} doing={t("Starting the study")} />
    </Way>
  );
}

function FromFiles() {
  const { reply, begin } = useAttempt("start_from_files");
  const folderName = study.value?.folder.split(/[\\/]/).at(-1);
  return (
    <Way
      icon="folder"
      title={t("From your own files")}
      text={t("Drone photos, satellite images or finished maps, with any districts, parks and yearbook tables.")}
    >
      <NewName
        label={t("The city’s name")}
        start={folderName}
        action={t("Start")}
        onSubmit={(title) => begin({ title })}
      />
      <Status of={reply} doing={t("Starting the study")} />
    </Way>
  );
}

function FromDemo() {
  const { reply, begin } = useAttempt("start_from_demo");
  return (
    <Way
      icon="town"
      title={t("From the demo")}
      text={t("A synthetic town with everything filled in, to try each step on. It needs no internet.")}
    >
      <Button disabled={reply.status === "working"} onClick={begin}>
        {t("Open the demo")}
      </Button>
      <Status of={reply} doing={t("Starting the study")} />
    </Way>
  );
}
