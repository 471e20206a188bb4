/** The busy, failed and empty states, which look alike everywhere. */
import type { ComponentChildren } from "preact";
import type { Reply } from "../questions";
import { cancelWork, isConnected, isNamedIn, retry, study } from "../server";
import type { Both, Note } from "../types";
import { say, t } from "../words";
import { Button, IconButton } from "./buttons";
import { Icon, type IconName } from "./icons";

export function Problem(props: { error?: Both | null; onClose?: () => void; children?: ComponentChildren }) {
  if (!props.error) return null;
  return (
    <div class="problem" role="alert">
      <Icon name="alert" />
      <div>
        <p>{say(props.error)}</p>
        {props.children}
      </div>
      {props.onClose && <IconButton icon="close" label={t("Close")} onClick={props.onClose} />}
    </div>
  );
}

/** Nothing, once the reply is there. Work that ends within a moment does not show either. */
export function Status({ of, doing }: { of: Reply<unknown>; doing: string }) {
  const again = <Button onClick={retry}>{t("Try again")}</Button>;
  if (of.status === "failed") {
    const isOfAFile = study.value?.entries.some((entry) => of.error && isNamedIn(of.error, entry));
    return (
      <Problem error={of.error}>
        <div class="row">
          {isOfAFile && !["", "#data"].includes(location.hash) && (
            <a class="button" href="#data">
              {t("Correct it in Data")}
            </a>
          )}
          {again}
        </div>
      </Problem>
    );
  }
  if (of.status === "cancelled") {
    return (
      <div class="busy stopped" role="status">
        <span>{t("Cancelled. What was finished is kept.")}</span>
        <Button onClick={retry}>{t("Go on")}</Button>
      </div>
    );
  }
  if (!isConnected.value || of.status !== "working" || (of.answer !== undefined && of.progress === undefined))
    return null;
  const { label, done, total } = of.progress ?? {};
  const isCounted = total && done !== undefined && done < total;
  return (
    <div class="busy" role="status">
      <span>
        {label ? say(label) : doing}
        {isCounted && total > 1 ? ` ${done} / ${total}` : "…"}
      </span>
      <Button look="quiet" onClick={cancelWork}>
        {t("Cancel")}
      </Button>
      {isCounted ? <progress key="counted" max={total} value={done} /> : <progress key="endless" />}
    </div>
  );
}

export function Notes({ notes, topics }: { notes?: Note[]; topics?: string[] }) {
  const shown = (notes ?? []).filter((note) => !topics || topics.includes(note.topic));
  if (!shown.length) return null;
  return (
    <ul class="notes" aria-label={t("Notes")}>
      {shown.map((note) => (
        <li key={note.en}>{say(note)}</li>
      ))}
    </ul>
  );
}

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}
