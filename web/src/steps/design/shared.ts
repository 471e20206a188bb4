import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { Feature } from "../../map/types";
import { type Reply, useAnswer } from "../../questions";
import { setting } from "../../server";
import type { Drawn, Ground, Palette } from "../../types";
import { t } from "../../words";

export const way = signal<"draw" | "solve" | "compare">("draw");
export const chosenPlan = signal<string | null>(null);
/** Once it is asked for, the solver follows every edit. */
export const isSolving = signal(false);

export type WayProps = {
  ground: Ground;
  palette?: Palette;
  drawn: Reply<Drawn>;
  parcels?: Feature[];
  tabs: ComponentChildren;
};

export function freeName(taken: string[]) {
  const names = [...taken, ""].map((_, position) => t("Plan {number}", { number: position + 1 }));
  return names.find((name) => !taken.includes(name)) ?? "";
}

/** A drawn plan, or for a name of null the solver's. Its layout and cost come first, since its gains may take longer. */
export function usePlans(name: string | null, isWanted: boolean) {
  const layouts = useAnswer("layouts", isWanted ? { name } : null);
  const gains = useAnswer("gains", isWanted ? { name } : null);
  return { layouts, gains };
}
export type Plans = ReturnType<typeof usePlans>;

export const useSolved = () => usePlans(null, isSolving.value && setting("design", "budget") !== undefined);
