import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icons";
import { useKeys } from "./keys";

type ButtonProps = { onClick: () => unknown; disabled?: boolean };

export function Button(props: ButtonProps & { icon?: IconName; look?: "main" | "quiet"; children: ComponentChildren }) {
  return (
    <button type="button" class={props.look} disabled={props.disabled} onClick={() => props.onClick()}>
      {props.icon && <Icon name={props.icon} />}
      {props.children}
    </button>
  );
}

export function IconButton(props: ButtonProps & { icon: IconName; label: string; keys?: string; isOn?: boolean }) {
  return (
    <button
      type="button"
      class="quiet square"
      aria-label={props.label}
      aria-pressed={props.isOn}
      title={props.keys ? `${props.label} (${props.keys})` : props.label}
      disabled={props.disabled}
      onClick={() => props.onClick()}
    >
      <Icon name={props.icon} />
    </button>
  );
}

type Choice<Value> = { value: Value; label: string; icon?: IconName; key?: string };
type ChoicesProps<Value> = { label: string; choices: Choice<Value>[]; value: Value; onChange: (value: Value) => void };

/** One of a few, each of which may have a key of its own. */
export function Choices<Value>({ label, choices, value, onChange }: ChoicesProps<Value>) {
  const keyed = choices.filter((choice) => choice.key);
  useKeys(Object.fromEntries(keyed.map((choice) => [choice.key, () => onChange(choice.value)])));
  return (
    <fieldset class="choices" aria-label={label}>
      {choices.map((choice) => (
        <button
          key={choice.label}
          type="button"
          aria-pressed={choice.value === value}
          title={choice.key && `${choice.label} (${choice.key.toUpperCase()})`}
          onClick={() => onChange(choice.value)}
        >
          {choice.icon && <Icon name={choice.icon} />}
          {choice.label}
        </button>
      ))}
    </fieldset>
  );
}
