/** Inputs that save when they are left, and show a refusal under themselves. */
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useEdits } from "../questions";
import { asList, setting } from "../server";
import type { KeyPath } from "../types";
import { inBoth, t } from "../words";
import { Problem } from "./status";

export type Options = [value: string, label: string][];
type Save<Value> = (value: Value) => unknown;
type FieldProps<Value> = { label: string; value: Value | null | undefined; hint?: string; onSave: Save<Value | null> };

function Labelled(props: { label: string; id: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <label for={props.id}>{props.label}</label>
      {props.children}
    </div>
  );
}

export function TextField({ label, value, hint, onSave, isNumber }: FieldProps<string> & { isNumber?: boolean }) {
  const id = useId();
  const [typed, setTyped] = useState<string | null>(null);
  async function save(text: string) {
    if (text.trim() !== (value ?? "") && (await onSave(text.trim() || null)) === false) return;
    setTyped((now) => (now === text ? null : now));
  }
  return (
    <Labelled label={label} id={id}>
      <input
        id={id}
        type="text"
        inputMode={isNumber ? "decimal" : undefined}
        placeholder={hint}
        value={typed ?? value ?? ""}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onChange={(event) => save(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Escape" && setTyped(null)}
      />
    </Labelled>
  );
}

/** A comma is taken only between thousands, since 1,5 could mean two things. */
function parseNumber(text: string) {
  const plain = text.normalize("NFKC").replace("−", "-").replace(/\s/g, "");
  return Number(/^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(plain) ? plain.replaceAll(",", "") : plain);
}

export function NumberField({ value, onSave, ...rest }: FieldProps<number>) {
  const [isWrong, setWrong] = useState(false);
  function save(text: string | null) {
    const parsed = text === null ? null : parseNumber(text);
    const isNumber = parsed === null || Number.isFinite(parsed);
    setWrong(!isNumber);
    return isNumber && onSave(parsed);
  }
  const shown = value?.toLocaleString("en", { useGrouping: Math.abs(value) >= 1e4, maximumFractionDigits: 6 });
  return (
    <>
      <TextField {...rest} isNumber value={shown} onSave={save} />
      <Problem error={isWrong ? inBoth("Give a number, with a point before any decimals.") : null} />
    </>
  );
}

/** With a `hint`, its first choice is to choose nothing. */
export function SelectField({ label, value, hint, options, onSave }: FieldProps<string> & { options: Options }) {
  const id = useId();
  const isListed = !value || options.some(([each]) => each === value);
  return (
    <Labelled label={label} id={id}>
      <select id={id} value={value ?? ""} onChange={(event) => onSave(event.currentTarget.value || null)}>
        {hint !== undefined && <option value="">{hint}</option>}
        {!isListed && <option value={value}>{value}</option>}
        {options.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </Labelled>
  );
}

export function Tick(props: { label: string; isOn: boolean; onChange: Save<boolean> }) {
  return (
    <label class="tick">
      <input type="checkbox" checked={props.isOn} onChange={(event) => props.onChange(event.currentTarget.checked)} />
      {props.label}
    </label>
  );
}

export function useSetting<Value>(path: KeyPath) {
  const { run, error } = useEdits();
  const save = (value: Value | null) => run("change_setting", { path, value });
  return { value: setting<Value>(...path), save, problem: <Problem error={error} /> };
}

type SettingProps = { path: KeyPath; label: string; hint?: string };

export function TextSetting({ path, ...rest }: SettingProps) {
  const { value, save, problem } = useSetting<string>(path);
  return (
    <>
      <TextField {...rest} value={value} onSave={save} />
      {problem}
    </>
  );
}

export function NumberSetting({ path, ...rest }: SettingProps) {
  const { value, save, problem } = useSetting<number>(path);
  return (
    <>
      <NumberField {...rest} value={value} onSave={save} />
      {problem}
    </>
  );
}

export function SelectSetting({ path, hint = t("Automatic"), ...rest }: SettingProps & { options: Options }) {
  const { value, save, problem } = useSetting<string>(path);
  return (
    <>
      <SelectField {...rest} hint={hint} value={value} onSave={save} />
      {problem}
    </>
  );
}

export function TickSetting({ path, label }: SettingProps) {
  const { value, save, problem } = useSetting<boolean>(path);
  return (
    <>
      <Tick label={label} isOn={value ?? false} onChange={(isOn) => save(isOn || null)} />
      {problem}
    </>
  );
}

/** Any of several. An option may be listed in the study under other names too. */
export function ListSetting(props: SettingProps & { options: { names: (string | number)[]; label: string }[] }) {
  const { value, save, problem } = useSetting<(string | number)[]>(props.path);
  const listed = asList(value);
  const isAmong = (names: (string | number)[], name: string | number) =>
    names.some((each) => String(each).toLowerCase() === String(name).toLowerCase());
  function toggle(names: (string | number)[], isOn: boolean) {
    const kept = [...listed.filter((name) => !isAmong(names, name)), ...names.slice(0, isOn ? 1 : 0)];
    return save(kept.length ? kept : null);
  }
  return (
    <fieldset class="ticks">
      <legend>{props.label}</legend>
      {props.options.map(({ names, label }) => (
        <Tick
          key={label}
          label={label}
          isOn={listed.some((name) => isAmong(names, name))}
          onChange={(isOn) => toggle(names, isOn)}
        />
      ))}
      {!listed.length && <p class="hint">{props.hint}</p>}
      {problem}
    </fieldset>
  );
}

type NewNameProps = {
  label: string;
  action: string;
  start?: string;
  onSubmit: Save<string>;
  /** For one that was called up, which takes the focus and goes with Esc. */
  onCancel?: () => void;
};

/** A line to type something new in, with its button. It empties unless `onSubmit` gives false. */
export function NewName(props: NewNameProps) {
  const [name, setName] = useState(props.start ?? "");
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (!props.onCancel) return;
    input.current?.focus();
    input.current?.select();
  }, []);
  async function submit(event: Event) {
    event.preventDefault();
    if (name.trim() && (await props.onSubmit(name.trim().replace(/\s+/g, " "))) !== false) {
      setName("");
      // Shortcuts rest while an input has the focus.
      (event.target as HTMLElement).querySelector("button")?.focus();
    }
  }
  return (
    <form class="row" onSubmit={submit}>
      <input
        ref={input}
        onKeyDown={(event) => event.key === "Escape" && props.onCancel?.()}
        type="text"
        aria-label={props.label}
        placeholder={props.label}
        value={name}
        onInput={(event) => setName(event.currentTarget.value)}
      />
      <button type="submit">{props.action}</button>
    </form>
  );
}
