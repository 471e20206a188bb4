import { useEffect } from "preact/hooks";
import { useEdits } from "./questions";
import { cancelWork, isConnected, root, setting, stamps, study, unsaved, work } from "./server";
import { step, stepNames } from "./steps/order";
import { IconButton } from "./ui/buttons";
import { Icon } from "./ui/icons";
import { useKeys } from "./ui/keys";
import { Problem } from "./ui/status";
import { chooseLanguage, language, say, t } from "./words";

const editNames = (): Record<string, string> => ({
  outside: t("the change made in another program"),
  change_setting: t("changing a setting"),
  use_files: t("using a file"),
  name_class: t("naming a class"),
  drop_file: t("taking off a file"),
  move_to_year: t("changing a year"),
  tag_layer: t("changing how a file is read"),
  set_role: t("changing a role"),
  add_sample: t("adding a sample"),
  add_region: t("adding a sample"),
  begin_samples: t("taking examples from the map"),
  erase_samples: t("erasing samples"),
  remove_class: t("removing a class"),
  rename_class: t("renaming a class"),
  start_check: t("drawing points to check"),
  check_point: t("checking a point"),
  add_indicator: t("adding an indicator"),
  remove_indicator: t("removing an indicator"),
  change_indicator: t("changing an indicator"),
  weigh_group: t("changing a weight"),
  judge_pair: t("judging a pair"),
  remove_expert: t("removing an expert"),
  add_sites: t("adding a site"),
  remove_sites: t("removing a site"),
  remove_plan: t("removing a plan"),
});

export function TopBar() {
  const hasStudy = study.value?.has_study;
  const other = language.value === "zh" ? "en" : "zh";
  return (
    <header class="top-bar">
      <div class="brand">
        <img src={`${root}/static/icon.svg`} alt="" width="24" height="24" />
        <h1 title={study.value?.folder}>{setting<string>("title") ?? "bluegreen"}</h1>
      </div>
      {hasStudy && (
        <nav aria-label={t("Steps")}>
          {Object.entries(stepNames()).map(([name, label], position) => (
            <a key={name} href={`#${name}`} aria-current={step.value === name ? "step" : undefined}>
              <span class="ordinal">{position + 1}</span>
              {label}
            </a>
          ))}
        </nav>
      )}
      <div class="tools">
        {hasStudy && <Activity />}
        {hasStudy && <History />}
        <button type="button" class="quiet" lang={other} onClick={() => chooseLanguage(other)}>
          {other === "zh" ? "中文" : "English"}
        </button>
      </div>
    </header>
  );
}

function Activity() {
  if (!isConnected.value) return null;
  if (work.value && !unsaved.value) {
    return (
      <span class="activity">
        <span class="spinner" />
        <span class="clipped">{say(work.value.label)}</span>
        <IconButton icon="close" label={t("Cancel")} onClick={cancelWork} />
      </span>
    );
  }
  return (
    <span class="activity" role="status">
      {unsaved.value ? <span class="spinner" /> : <Icon name="check" />}
      {unsaved.value ? t("Saving…") : t("Saved")}
    </span>
  );
}

function History() {
  const { run, error, dismiss } = useEdits();
  useEffect(dismiss, [stamps.value.all]);
  const undo = study.value?.undo;
  const redo = study.value?.redo;
  useKeys({ "ctrl+z": () => run("undo"), "ctrl+shift+z": () => run("redo"), "ctrl+y": () => run("redo") });
  return (
    <>
      <IconButton
        icon="undo"
        label={undo ? t("Undo {edit}", { edit: editNames()[undo] ?? "" }) : t("Nothing to undo")}
        keys="Ctrl+Z"
        disabled={!undo}
        onClick={() => run("undo")}
      />
      <IconButton
        icon="redo"
        label={redo ? t("Redo {edit}", { edit: editNames()[redo] ?? "" }) : t("Nothing to redo")}
        keys="Ctrl+Y"
        disabled={!redo}
        onClick={() => run("redo")}
      />
      {error && (
        <div class="under-bar">
          <Problem error={error} onClose={dismiss} />
        </div>
      )}
    </>
  );
}
