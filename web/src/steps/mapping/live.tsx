/** The map as the samples would make it, tile by tile from the middle of the view. */
import type View from "ol/View";
import { useEffect, useState } from "preact/hooks";
import { viewOf } from "../../map/map";
import type { Plane } from "../../map/types";
import { ask, type Reply, useAnswer } from "../../questions";
import { retries, stamps } from "../../server";
import type { Patch } from "../../types";

const WHOLE_CELLS = 22e6; // up to which all of a view is mapped after each sample
const MIDDLE_CELLS = 7.3e6; // of a larger view
const REST_MS = 120; // after which the view is taken to have stopped moving

export type LiveMap = { reply: Reply<unknown>; patches: Patch[]; separability?: number | null; isPartial: boolean };

export function useLiveMap(plane: Plane, year: number | null, showsDoubt: boolean): LiveMap {
  const lesson = useAnswer("lesson", year === null ? null : { year });
  const view = viewOf(plane);
  const [, setMoves] = useState(0);
  const [patches, setPatches] = useState<Record<number, Patch & { stamp?: string }>>({});
  const [reply, setReply] = useState<Reply<unknown>>({ status: "idle" });
  const tile = lesson.answer?.tile;
  const inView = tile ? tilesInView(view, plane, tile) : [];
  const cells = tile ? tile[0] * tile[1] : 1;
  const wanted = inView.length * cells <= WHOLE_CELLS ? inView : inView.slice(0, Math.floor(MIDDLE_CELLS / cells));
  const stamp = `${stamps.value.maps} ${showsDoubt}`;

  useEffect(() => {
    let resting = 0;
    function onMove() {
      clearTimeout(resting);
      resting = setTimeout(() => setMoves((moves) => moves + 1), REST_MS);
    }
    view.on("propertychange", onMove);
    return () => view.un("propertychange", onMove);
  }, [view]);

  useEffect(() => setPatches({}), [year, view, String(tile)]);

  useEffect(() => {
    if (lesson.status !== "done") return;
    const asking = new AbortController();
    (async () => {
      for (const number of wanted) {
        const found = await ask("patch", { year, number, shows_doubt: showsDoubt }, asking.signal, (progress) =>
          setReply({ status: "working", progress }),
        );
        if (!found) return;
        setReply(found);
        if (!found.answer) return;
        const patch = { ...found.answer, stamp };
        // Those out of view stay only while they are true.
        const isKept = ([other, each]: [string, { stamp?: string }]) => each.stamp === stamp || wanted.includes(+other);
        setPatches((last) => ({ ...Object.fromEntries(Object.entries(last).filter(isKept)), [number]: patch }));
      }
    })();
    return () => asking.abort();
  }, [lesson.status, stamp, year, showsDoubt, String([...wanted].sort()), retries.value]);

  return {
    reply: lesson.status === "done" ? { ...reply, notes: lesson.notes } : lesson,
    patches: year === null || lesson.status === "failed" ? [] : Object.values(patches),
    separability: lesson.status === "failed" ? null : lesson.answer?.separability,
    isPartial: wanted.length < inView.length,
  };
}

/** By their numbers in reading order, the nearest to the middle first. */
function tilesInView(view: View, plane: Plane, [width, cellsHigh]: [number, number]) {
  if (!view.isDef()) return [];
  const height = cellsHigh * plane.aspect;
  const [left = 0, bottom = 0, right = 0, top = 0] = view.calculateExtent();
  const [x = 0, y = 0] = view.getCenter() ?? [];
  const across = Math.ceil((plane.extent[2] ?? 0) / width);
  const down = Math.ceil(-(plane.extent[1] ?? 0) / height);
  const found = [];
  for (let row = Math.max(Math.floor(-top / height), 0); row < Math.min(-bottom / height, down); row++) {
    for (let column = Math.max(Math.floor(left / width), 0); column < Math.min(right / width, across); column++) {
      const distance = Math.hypot((column + 0.5) * width - x, (row + 0.5) * height + y);
      found.push({ number: row * across + column, distance });
    }
  }
  return found.sort((one, other) => one.distance - other.distance).map((each) => each.number);
}
