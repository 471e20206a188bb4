import { Button, IconButton } from "../../ui/buttons";
import { t } from "../../words";

type Props = {
  years: number[];
  year: number;
  before: number | null;
  onYear: (year: number) => void;
  onBefore: (year: number | null) => void;
};

export function Years({ years, year, before, onYear, onBefore }: Props) {
  if (years.length < 2) return null;
  const select = (label: string, value: number, onChange: (year: number) => void) => (
    <select aria-label={label} value={value} onChange={(event) => onChange(Number(event.currentTarget.value))}>
      {years.map((each) => (
        <option key={each}>{each}</option>
      ))}
    </select>
  );
  return (
    <div class="row">
      {before !== null && select(t("Year on the left"), before, onBefore)}
      {select(t("Year"), year, onYear)}
      {before === null ? (
        <Button look="quiet" icon="swipe" onClick={() => onBefore(years.find((each) => each !== year) ?? null)}>
          {t("Swipe years")}
        </Button>
      ) : (
        <IconButton icon="close" label={t("Stop swiping")} onClick={() => onBefore(null)} />
      )}
    </div>
  );
}
