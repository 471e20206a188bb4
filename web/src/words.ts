/** The page's words in English or Chinese. The English text is the key to its translation. */
import { signal } from "@preact/signals";
import type { Both } from "./types";
import chinese from "./zh.json";

export type Language = keyof Both;
type Values = Record<string, string | number>;

const chosen = new URLSearchParams(location.search).get("language");
export const hasChosenLanguage = signal(chosen !== null);
export const language = signal<Language>((chosen ?? navigator.language).startsWith("zh") ? "zh" : "en");

export function chooseLanguage(wanted: Language) {
  const address = new URL(location.href);
  address.searchParams.set("language", wanted);
  history.replaceState(null, "", address);
  hasChosenLanguage.value = true;
  language.value = wanted;
}

export function inBoth(english: string): Both {
  return { en: english, zh: Object.hasOwn(chinese, english) ? Reflect.get(chinese, english) : english };
}

export const say = (words: Both) => words[language.value];

export function t(english: string, values: Values = {}) {
  return say(inBoth(english)).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

export function number(value: number | null | undefined, decimals = 0) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value === null || value === undefined ? "–" : value.toLocaleString("en", digits);
}

/** With as many decimals as a number of its size needs. */
export function amount(value: number | null | undefined) {
  const size = Math.abs(value ?? 0);
  if (Number.isInteger(value) || size >= 100) return number(value);
  return number(value, size >= 1 ? 1 : 2);
}

/** Two digits of it at least, so that a small gain does not read as none. */
export function change(value: number) {
  const digits = Math.abs(value) >= 10 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 2 };
  return Number(value.toFixed(4))
    .toLocaleString("en", { ...digits, signDisplay: "exceptZero" })
    .replace("-", "−");
}

export const percent = (share: number | null | undefined) =>
  typeof share === "number" ? `${number(100 * share)}%` : "–";

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
