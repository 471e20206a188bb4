/** The classes, each with its role and the number of its samples. */
import { useEffect, useState } from "preact/hooks";
import { useEdits } from "../../questions";
import type { Classes, LandClass } from "../../types";
import { Button, IconButton } from "../../ui/buttons";
import { NewName } from "../../ui/fields";
import { useKeys } from "../../ui/keys";
import { Problem } from "../../ui/status";
import { t } from "../../words";
import { className, Swatch } from "../ground";

const ENOUGH_SAMPLES = 5;

const roleNames = () => ({
  water: t("Water"),
  trees: t("Green: trees"),
  plants: t("Green: other"),
  "green crops": t("Green: farmland"),
  crops: t("Farmland"),
  homes: t("Homes"),
  built: t("Built land"),
  roads: t("Roads, paving"),
  bare: t("Bare land"),
  other: t("None of these"),
});

type Props = {
  found?: Classes;
  classes: LandClass[];
  /** Undefined where samples are not drawn. */
  chosen?: LandClass;
  onChoose: (landClass: LandClass) => void;
  onRename: (landClass: LandClass, name: string) => void;
  /** For a class that is only on this page, until its first sample. */
  onDraft: (landClass: LandClass, role: string | null) => void;
};

export function ClassList({ found, classes, chosen, onChoose, onRename, onDraft }: Props) {
  const { run, error } = useEdits();
  const [renamed, setRenamed] = useState<LandClass | null>(null);
  const isStored = (landClass: LandClass) => found?.classes.includes(landClass);
  useEffect(() => setRenamed(null), [chosen?.key]);
  const keyed = chosen ? classes.slice(0, 9) : [];
  useKeys(Object.fromEntries(keyed.map((each, position) => [position + 1, () => onChoose(each)])));

  const setRole = (each: LandClass, role: string) =>
    isStored(each) ? run("set_role", { key: each.key, role }) : onDraft(each, role);
  const remove = (each: LandClass) => (isStored(each) ? run("remove_class", { key: each.key }) : onDraft(each, null));
  async function rename(name: string) {
    if (!renamed) return false;
    const edit = chosen
      ? run("rename_class", { key: renamed.key, name })
      : run("name_class", { value: renamed.value, name });
    if (!(await edit)) return false;
    if (chosen && typeof renamed.key === "string") onRename(renamed, name);
    setRenamed(null);
  }

  const [first] = classes;
  return (
    <>
      <ul class="classes">
        {classes.map((each, position) => {
          const count = found?.samples.filter((sample) => sample.value === each.value).length ?? 0;
          const name = className(each);
          const heading = (
            <>
              <Swatch colour={each.colour} />
              <span class="lines">{name}</span>
            </>
          );
          return (
            <li key={each.key} class={each === chosen ? "chosen" : undefined}>
              {chosen ? (
                <button type="button" class="item" aria-pressed={each === chosen} onClick={() => onChoose(each)}>
                  {position < 9 && <kbd>{position + 1}</kbd>}
                  {heading}
                  <span class={count < ENOUGH_SAMPLES ? "count few" : "count"} title={t("Samples")}>
                    {count}
                  </span>
                </button>
              ) : (
                <span class="item">
                  {heading}
                  {typeof each.key === "number" && (
                    <IconButton
                      icon="pencil"
                      label={t("Name class {name}", { name })}
                      onClick={() => setRenamed(each)}
                    />
                  )}
                </span>
              )}
              <select
                aria-label={t("Role of {name}", { name })}
                value={each.role}
                onChange={(event) => setRole(each, event.currentTarget.value)}
              >
                {Object.entries(roleNames()).map(([role, label]) => (
                  <option key={role} value={role}>
                    {label}
                  </option>
                ))}
              </select>
            </li>
          );
        })}
      </ul>
      {chosen && (
        <div class="row class-actions">
          <span class="hint clipped">{className(chosen)}</span>
          <IconButton
            icon="pencil"
            label={t("Rename this class")}
            disabled={!isStored(chosen)}
            onClick={() => setRenamed(renamed ? null : chosen)}
          />
          <IconButton icon="trash" label={t("Remove this class and its samples")} onClick={() => remove(chosen)} />
        </div>
      )}
      {renamed && (
        <>
          <NewName
            key={renamed.key}
            label={t("New name for {name}", { name: className(renamed) })}
            start={chosen ? String(renamed.key) : className(renamed)}
            action={t("Rename")}
            onSubmit={rename}
            onCancel={() => setRenamed(null)}
          />
          {chosen && <p class="hint">{t("The name of another class joins the two.")}</p>}
        </>
      )}
      <Problem error={error} />
      {first && found && (!chosen || found.classes.length > 1) && (
        <Problem error={found.problem}>
          <Button onClick={() => setRole(first, first.role)}>{t("Use the roles shown above")}</Button>
        </Problem>
      )}
    </>
  );
}
