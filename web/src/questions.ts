/** Asking the server, and asking again whenever what an answer rests on has changed. */
import { useEffect, useState } from "preact/hooks";
import { edit, pause, post, Refusal, retries, stamps, unsaved } from "./server";
import type { Answers, Both, Note, Progress } from "./types";

const OFFLINE_MS = 1000;

export type Reply<Answer> = {
  status: "idle" | "working" | "done" | "failed" | "cancelled";
  /** While working, or after a failure, the last good one. */
  answer?: Answer;
  notes?: Note[];
  error?: Both;
  progress?: Progress | null;
};
type Stamped<Answer> = Reply<Answer> & { topic?: string | null; stamp?: string; question?: string };

export async function ask<Name extends keyof Answers>(
  name: Name,
  values: object,
  cancel: AbortSignal,
  onProgress: (progress: Progress | null) => void = () => {},
): Promise<Stamped<Answers[Name]> | null> {
  while (!cancel.aborted) {
    const known = stamps.peek();
    const reply = await post(`ask/${name}`, values, cancel).catch(() => null);
    if (cancel.aborted) break;
    if (!reply) await pause(OFFLINE_MS);
    else if (reply.status !== "working") return { ...reply, stamp: known[reply.topic] };
    else onProgress(reply.progress);
  }
  return null;
}

/** With `values` of null, nothing is asked. */
export function useAnswer<Name extends keyof Answers>(name: Name, values: object | null = {}): Reply<Answers[Name]> {
  const [reply, setReply] = useState<Stamped<Answers[Name]>>({ status: "idle" });
  const [round, setRound] = useState(0);
  const question = values && JSON.stringify([name, values]);
  const isOutdated = reply.topic ? stamps.value[reply.topic] !== reply.stamp : false;
  const isDue = isOutdated && !unsaved.value;

  useEffect(() => {
    // While more edits are on their way, an answer would be outdated before it came.
    if (isDue) setRound((last) => last + 1);
  }, [isDue, reply]);

  useEffect(() => {
    if (!values || !question) return;
    const asking = new AbortController();
    const update = (news: Stamped<Answers[Name]>) =>
      setReply((last) => {
        const kept = last.question === question ? { answer: last.answer, notes: last.notes } : {};
        return { ...kept, ...news, question };
      });
    update({ status: "working" });
    ask(name, values, asking.signal, (progress) => update({ status: "working", progress })).then(
      (found) => found && update(found),
    );
    return () => asking.abort();
  }, [question, round, retries.value]);

  if (!question) return { status: "idle" };
  if (reply.question !== question) return { status: "working" };
  return isOutdated ? { ...reply, status: "working", error: undefined } : reply;
}

/** Edits whose refusal is shown beside the control that made them. Each says whether it was saved. */
export function useEdits() {
  const [error, setError] = useState<Both | null>(null);
  async function run<Result>(name: string, values: object = {}, onSaved?: (result: Result) => void) {
    try {
      const result = await edit<Result>(name, values);
      onSaved?.(result);
      setError(null);
      return true;
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      setError(refusal.words);
      return false;
    }
  }
  return { run, error, dismiss: () => setError(null) };
}

export const newAttempt = () => crypto.randomUUID();
