import { useEffect, useRef, useState } from "preact/hooks";
import { useAnswer, useEdits } from "../../questions";
import { shortName, study } from "../../server";
import type { Both, Entry, LooseFile } from "../../types";
import { Button } from "../../ui/buttons";
import { NumberField } from "../../ui/fields";
import { Icon, type IconName } from "../../ui/icons";
import { Notes, Problem, Status } from "../../ui/status";
import { t } from "../../words";
import { Corrections, SHAPES } from "./corrections";
import { UseAs } from "./loose";
import { inShort, slotNames } from "./words";

const ICONS: Record<string, IconName> = { raster: "image", shapes: "polygon", table: "table" };

export const identity = ({ slot, name, year }: Entry) => ({ slot, name, year });

type Props = {
  entry: Entry;
  error?: Both;
  /** Whether all that stands above it has come. */
  isPlaced: boolean;
  isOpen: boolean;
  onToggle: () => void;
};

export function EntryCard({ entry, error, isPlaced, isOpen, onToggle }: Props) {
  const reply = useAnswer("file_summary", identity(entry));
  const edits = useEdits();
  const summary = reply.answer;
  const problem = summary?.error ?? reply.error ?? error;
  const icon = ICONS[study.value?.slots[entry.slot]?.kinds[0] ?? ""] ?? "file";
  const moveTo = (year: number | null) => edits.run("move_to_year", { ...identity(entry), new_year: year });
  const card = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (problem) card.current?.scrollIntoView({ block: "nearest" });
  }, [!problem, isPlaced]);
  return (
    <li ref={card} class={isOpen ? "card open" : "card"}>
      <button type="button" class="item" aria-expanded={isOpen} onClick={onToggle}>
        <Icon name={icon} />
        <span class="lines">
          <strong>
            {slotNames()[entry.slot]} {entry.year}
          </strong>
          <span class="name">{shortName(entry)}</span>
          <small>{summary ? inShort(summary.facts) : reply.status === "working" && t("Reading…")}</small>
        </span>
        {!isOpen && !!reply.notes?.length && <span class="count">{t("Note")}</span>}
      </button>
      <Problem error={problem} />
      {reply.status === "cancelled" && <Status of={reply} doing={t("Reading the files")} />}
      {(isOpen || problem) && (
        <div class="inside" onFocusIn={() => isOpen || onToggle()}>
          <Notes notes={reply.notes} />
          {entry.year !== null && <NumberField label={t("Year")} value={entry.year} onSave={moveTo} />}
          {summary && <Corrections entry={entry} summary={summary} isAmiss={!!problem} />}
          {SHAPES.test(entry.name) && <AnotherUse name={entry.name} />}
          <Button look="quiet" icon="close" onClick={() => edits.run("drop_file", identity(entry))}>
            {t("Stop using this file")}
          </Button>
          <Problem error={edits.error} />
        </div>
      )}
    </li>
  );
}

/** Districts, for one, often count their residents too. */
function AnotherUse({ name }: { name: string }) {
  const [file, setFile] = useState<LooseFile>({ name, kind: "shapes", slot: null, year: null });
  return (
    <details>
      <summary>{t("Use it for something else too")}</summary>
      <UseAs file={file} onChange={(news) => setFile({ ...file, ...news })} />
    </details>
  );
}
