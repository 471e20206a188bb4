/** What the server says. */
import type { Extent, Feature, Geometry, Picture, Plane } from "./map/types";

export type Both = { en: string; zh: string };
export type Note = Both & { topic: string };
export type Progress = { label: Both; done: number; total: number | null };
export type KeyPath = (string | number)[];
export type Kind = "raster" | "shapes" | "table" | "folder" | "osm" | "model";
export type Entry = { slot: string; name: string; keys: KeyPath; year: number | null };
export type ClassKey = string | number;

export type State = {
  folder: string;
  has_study: boolean;
  problem: Both | null;
  keys: Record<string, unknown>;
  entries: Entry[];
  slots: Record<string, { kinds: Kind[]; count: string }>;
  stamps: Record<string, string>;
  undo: string | null;
  redo: string | null;
  work: Progress | null;
};

export type Ground = {
  place: string;
  plane: Plane;
  years: number[];
  is_imagery: boolean;
  boundary: Feature[];
  districts: Feature<{ name: string }>[];
};

export type LandClass = { value: number; key: ClassKey; name: Both; colour: string; role: string };
export type Classes = {
  classes: LandClass[];
  samples: Feature<{ value: number; year: number | null }>[];
  is_taught: boolean;
  has_ready_model: boolean;
  can_draw: boolean;
  problem: Both | null;
};
export type Doubt = { at: [number, number]; confidence: number };
export type Patch = { extent: Extent; picture: string; doubts: Doubt[] };

export type Table = { columns: string[]; rows: (string | number | null)[][]; count: number };
export type LooseFile = { name: string; kind: Kind | null; slot: string | null; year: number | null };
export type Facts = Record<string, number | string | string[] | null>;
export type FileSummary = { facts: Facts; fields: string[]; error: Both | null };
export type FileView = {
  table: Table | null;
  plane?: Plane;
  shapes?: Feature<{ name?: string }>[];
  picture?: Picture;
  range?: [number, number];
};

export type CheckPoint = Feature<{ value: number | null; year: number; degrees?: [number, number] }>;
export type Accuracy = {
  year: number;
  overall: number;
  margin: number;
  classes: {
    class: string;
    mapped_area: number;
    adjusted_area: number;
    area_margin: number;
    users_accuracy: number | null;
    producers_accuracy: number | null;
  }[];
};

export type Indicator = {
  name: string;
  label: Both;
  unit: Both;
  group: string[];
  direction: string;
  low: number | null;
  high: number | null;
  weight: number;
};
export type Judged = {
  ratios: (number | null)[][];
  weights: Record<string, number>;
  consistency_ratio: number | null;
  is_consistent: boolean;
  reconsider: { row: string; column: string; given: number; implied: number } | null;
};
export type Group = {
  path: string[];
  label: Both;
  weight: number;
  members: string[][];
  judged: Record<string, Judged>;
};
export type Indicators = { indicators: Indicator[]; groups: Group[]; experts: string[]; columns: string[] };
export type Offer = { name: string; label: Both; has_goalposts: boolean; objective: string | null };
export type Grade = {
  place: string;
  year: number | null;
  lqci: number;
  /** To a tenth, within its level. */
  shown: number;
  level: string;
  is_doubtful: boolean;
};
export type Grades = {
  rows: Grade[];
  levels: Record<string, Both>;
  thresholds: number[];
  has_standard: boolean;
  weights: Record<string, number>;
};
export type Score = { indicator: string; value: number | null; score: number; points: number };
export type Interval = { place: string; year: number | null; method_low: number; method_high: number };

export type Palette = {
  kinds: Record<string, Both>;
  elements: Record<string, { label: Both; colour: string }>;
  rates: Record<string, { label: Both; cost: number; unit: string }>;
};
export type Drawn = {
  problem: Both | null;
  plans: Record<string, Feature[]>;
  locked: Feature[];
  barred: Feature[];
  excluded: Feature[];
};
export type Gaps = { parks: Feature[]; streets: Feature[]; left_out?: { picture: string; extent: Extent } };
export type Effect = { name: string; label: Both; unit: string; direction: string; today: number; planned: number };
export type Site = Feature<{ site: number; kind: string; area_ha: number; cost: number }>;
export type Plan = {
  name: string;
  label: Both;
  cost: number;
  upkeep: number;
  currency: string;
  gap: number | null;

  has_placeholders: boolean;
  has_placeholder_upkeep: boolean;
  layout: Feature<{ element: string }>[];
  sites: Site[];
};
export type Results = {
  folder: string;
  files: { name: string; bytes: number }[];
  made_ms: number | null;
  is_current: boolean;
};

export type Answers = {
  places: { name: string; area_km2: number | null }[];
  start_from_place: null;
  start_from_files: null;
  start_from_demo: null;
  folder_files: LooseFile[];
  completeness: null;
  file_summary: FileSummary;
  file_view: FileView;
  ground: Ground | null;
  classes: Classes;
  image_picture: Picture;
  map_picture: Picture;
  backdrop_picture: Picture;
  lesson: { tile: [number, number]; separability: number | null };
  seeds: number;
  patch: Patch;
  points: CheckPoint[];
  accuracy: Accuracy[];
  indicators: Indicators;
  offers: Offer[];
  grades: Grades;
  scores: Score[];
  intervals: Interval[];
  palette: Palette;
  plan_name: string;
  drawn: Drawn;
  parcels: { geometry: Geometry }[];
  gaps: Gaps;
  city_today: Effect[];
  layouts: Plan[];
  gains: Record<string, Effect[]>;
  report: null;
  results: Results;
};
