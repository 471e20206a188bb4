const PATHS = {
  alert: "M12 4 3 20h18zM12 10v4M12 17v.1",
  bar: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM6 6l12 12",
  brush: "M20 4l-9 9M11 13c-3-1-5 1-5 3s-1 3-2 4c5 1 9-1 9-5zM20 4l-7 11",
  check: "M5 13l4 4L19 7",
  close: "M6 6l12 12M18 6 6 18",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  eraser: "M9 20l-5-5L14 5l6 6-9 9zM9 10l6 6M11 20h9",
  file: "M6 3h8l4 4v14H6zM14 3v4h4M9 12h6M9 16h6",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  folder: "M3 6h6l2 2h10v11H3z",
  hand: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  image: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15 9v.1",
  left: "M15 5l-7 7 7 7",
  lock: "M6 11h12v9H6zM9 11V8a3 3 0 0 1 6 0v3",
  minus: "M5 12h14",
  parcel: "M4 4h16v16H4zM4 12h16M11 4v8M14 12v8",
  pencil: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  pin: "M12 21s7-7 7-12a7 7 0 0 0-14 0c0 5 7 12 7 12zM12 7a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  plus: "M12 5v14M5 12h14",
  polygon: "M5 8l9-4 6 8-5 8-10-3z",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3",
  right: "M9 5l7 7-7 7",
  swipe: "M12 3v18M8 9l-3 3 3 3M16 9l3 3-3 3",
  table: "M4 5h16v14H4zM4 10h16M4 15h16M10 5v14",
  target: "M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM12 2v6M12 16v6M2 12h6M16 12h6",
  town: "M3 20h18M5 20V9l5-3v14M10 11h6v9M19 20v-4M19 11a2 2.5 0 1 0 0 5 2 2.5 0 0 0 0-5z",
  trash: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  undo: "M9 5l-5 5 5 5M4 10h10a5 5 0 0 1 0 10h-3",
  wand: "M4 20 15 9M17 3v3M21 7h-3M20 4l-1 1M13 4l1 1M20 11l-1-1",
};
export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
