import type { Group, Indicators } from "../../types";
import { capital, say, t } from "../../words";

export const isSamePath = (one: string[], other: string[]) => JSON.stringify(one) === JSON.stringify(other);

export const groupName = (group: Group) => (group.path.length ? capital(say(group.label)) : t("The whole index"));

/** Of an indicator or a group. */
export function memberName(system: Indicators, path: string[]) {
  const group = system.groups.find((each) => isSamePath(each.path, path));
  const indicator = system.indicators.find((each) => each.name === path.at(-1));
  return group ? groupName(group) : capital(indicator ? say(indicator.label) : "");
}
