/** The study as it is on disk, and the one way to change it. The page keeps no copy that could be lost. */
import { computed, signal } from "@preact/signals";
import type { Both, Entry, KeyPath, State } from "./types";
import { inBoth } from "./words";

const POLL_MS = 500;
export const root = `/${new URLSearchParams(location.search).get("token")}`;
export const study = signal<State | null>(null);
export const work = signal<State["work"]>(null);
export const isConnected = signal(true);
/** Edits that are not yet on disk. */
export const unsaved = signal(0);
export const retries = signal(0);
export const stamps = computed(() => study.value?.stamps ?? {});

let edits = 0;
let lastEdit: Promise<unknown> = Promise.resolve();

export class Refusal extends Error {
  constructor(readonly words: Both) {
    super(words.en);
  }
}

export async function post(path: string, body: object = {}, cancel?: AbortSignal) {
  const response = await fetch(`${root}/${path}`, { method: "POST", body: JSON.stringify(body), signal: cancel });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

export const pause = (ms: number) => new Promise((resume) => setTimeout(resume, ms));

export async function refresh() {
  const before = edits;
  try {
    const state = await (await fetch(`${root}/state`)).json();
    // An edit that ended meanwhile brought a newer one.
    if (before === edits) show(state);
    isConnected.value = true;
  } catch {
    isConnected.value = false;
  }
}

export async function followStudy() {
  addEventListener("beforeunload", (event) => unsaved.value && event.preventDefault());
  for (;;) {
    await refresh();
    await pause(POLL_MS);
  }
}

/** Edits reach the server one at a time, in the order in which they were made. */
export function edit<Result = null>(name: string, values: object = {}): Promise<Result> {
  unsaved.value++;
  const sent = lastEdit.then(async () => {
    const reply = await post(`edit/${name}`, values).catch(() => {
      throw new Refusal(inBoth("This was not saved, since bluegreen does not answer."));
    });
    edits++;
    show(reply.state);
    if (reply.error) throw new Refusal(reply.error);
    return reply.result;
  });
  lastEdit = sent.catch(() => null).finally(() => unsaved.value--);
  return sent;
}

export const cancelWork = () => post("cancel");

export async function retry() {
  await post("retry");
  retries.value++;
}

/** The value of a key in the study file. */
export function setting<Value>(...path: KeyPath): Value | undefined {
  let value: unknown = study.value?.keys;
  for (const key of path) value = value && typeof value === "object" ? Reflect.get(value, key) : undefined;
  return value as Value | undefined;
}

export const isEmpty = () =>
  !study.value?.entries.length && !["open_data", "cities"].some((key) => setting(key)) && !setting("imagery", "fetch");

export const asList = <Item>(value: Item | Item[] | undefined): Item[] => [value ?? []].flat() as Item[];

export const shortName = (entry: Entry) =>
  entry.name
    .replace(/[\\/]$/, "")
    .split(/[\\/]/)
    .at(-1) ?? "";
export const isNamedIn = (error: Both, entry: Entry) => error.en.includes(shortName(entry));

function show(state: State) {
  work.value = state.work;
  const calm = { ...state, work: null };
  if (JSON.stringify(calm) !== JSON.stringify(study.value)) study.value = calm;
}
