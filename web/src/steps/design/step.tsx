import { useAnswer } from "../../questions";
import type { Ground } from "../../types";
import { Choices } from "../../ui/buttons";
import { t } from "../../words";
import { NoGround, type StepProps } from "../order";
import { Comparing } from "./comparing";
import { Drawing } from "./drawing";
import { way } from "./shared";
import { Solving } from "./solving";

const WAYS = { draw: Drawing, solve: Solving, compare: Comparing };

export function DesignStep({ ground }: StepProps) {
  const found = ground.status === "failed" ? null : ground.answer;
  return found ? <Designing ground={found} /> : <NoGround ground={ground} />;
}

function Designing({ ground }: { ground: Ground }) {
  const palette = useAnswer("palette").answer;
  const drawn = useAnswer("drawn");
  const parcels = useAnswer("parcels").answer;
  const ways = [
    { value: "draw" as const, label: t("My plans") },
    { value: "solve" as const, label: t("Solver") },
    { value: "compare" as const, label: t("Compare") },
  ];
  function choose(chosen: typeof way.value) {
    way.value = chosen;
    // The buttons are made anew with their panel.
    requestAnimationFrame(() => document.querySelector<HTMLElement>(".panel [aria-pressed=true]")?.focus());
  }
  const Way = WAYS[way.value];
  const tabs = <Choices label={t("Design")} choices={ways} value={way.value} onChange={choose} />;
  return <Way ground={ground} palette={palette} drawn={drawn} parcels={parcels} tabs={tabs} />;
}
