/** Everything on a map is on one plane, where x counts the study's cells, whatever its coordinate system. */
export type Extent = number[];
export type Plane = { extent: Extent; aspect: number; unit_m: number | null };
export type Geometry = { type: string; coordinates: unknown };
export type Feature<Fields = unknown> = { geometry: Geometry } & Fields;
export type Picture = { key: string; top: number; extent: Extent; cell: number };
