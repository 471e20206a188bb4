import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { extentOf } from "../../map/geometry";
import { PictureLayer, ShapeLayer } from "../../map/layers";
import { faint, label, shape } from "../../map/looks";
import { MapView } from "../../map/map";
import { useAnswer } from "../../questions";
import { study } from "../../server";
import type { Entry, FileView, Ground, Table } from "../../types";
import { Choices } from "../../ui/buttons";
import { Empty, Status } from "../../ui/status";
import { amount, number, t } from "../../words";
import { GroundMap, ImageOf, LandCoverOf, Underlay } from "../ground";
import { identity } from "./entry";

const CHOSEN = "#c2185b";
const SHAPE = shape(CHOSEN, 1.5, faint(CHOSEN, 0.15));
const DISTRICT = shape("#ffffffcc", 1);

type Props = { entry?: Entry; ground?: Ground | null; title: string; children: ComponentChildren };

export function Preview({ entry, ground, title, children }: Props) {
  const reply = useAnswer("file_view", entry ? identity(entry) : null);
  const [form, setForm] = useState("map");
  const view = reply.status === "failed" ? undefined : reply.answer;
  const table = view?.table?.columns.length ? view.table : undefined;
  const forms = [
    { value: "map", label: t("On the map") },
    { value: "table", label: t("As a table") },
  ];
  let content = <Nothing title={title}>{children}</Nothing>;
  if (table && (form === "table" || !view?.plane)) content = <TableView table={table} />;
  else if (ground) content = <OnGround ground={ground} entry={entry} view={view} />;
  else if (view?.plane) {
    content = (
      <MapView plane={view.plane} home={extentOf(view.shapes ?? [])}>
        <FileLayers view={view} />
      </MapView>
    );
  }
  return (
    <section class="stage">
      {content}
      {table && view?.plane && (
        <div class="float toolbar">
          <Choices label={t("Show")} choices={forms} value={form} onChange={setForm} />
        </div>
      )}
      {reply.status === "working" && (
        <div class="on-map">
          <Status of={reply} doing={t("Reading the files")} />
        </div>
      )}
    </section>
  );
}

function OnGround({ ground, entry, view }: { ground: Ground; entry?: Entry; view?: FileView }) {
  const year = entry?.year ?? undefined;
  const OfYear = ground.is_imagery ? ImageOf : LandCoverOf;
  return (
    <GroundMap ground={ground}>
      {year && ground.years.includes(year) ? (
        <OfYear ground={ground} year={year} />
      ) : (
        <Underlay ground={ground} opacity={view?.plane ? 0.55 : 1} />
      )}
      {!entry && <ShapeLayer shapes={ground.districts} look={() => DISTRICT} height={15} />}
      {view && entry?.slot !== "landcover" && <FileLayers view={view} />}
    </GroundMap>
  );
}

function FileLayers({ view }: { view: FileView }) {
  return (
    <>
      <PictureLayer picture={view.picture} isSmooth={!view.range} height={5} />
      <ShapeLayer
        shapes={view.shapes}
        look={({ name }) => (name ? [SHAPE, label(name)] : SHAPE)}
        hasLabels
        height={30}
      />
      {view.range && (
        <div class="float legend">
          {amount(view.range[0])} <span class="ramp" /> {amount(view.range[1])}
        </div>
      )}
    </>
  );
}

function TableView({ table }: { table: Table }) {
  const headings: Record<string, string> = { place: t("Place"), year: t("Year") };
  const shown = (cell: string | number | null) => (typeof cell === "number" ? Number(cell.toPrecision(10)) : cell);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled with keys
    <div class="sheet" tabIndex={0}>
      <table>
        <caption>
          {t("Rows shown: {shown} of {count}", { shown: table.rows.length, count: number(table.count) })}
        </caption>
        <thead>
          <tr>
            {table.columns.map((name, column) => (
              <th key={name} class={typeof table.rows[0]?.[column] === "string" ? "" : "number"}>
                {Object.hasOwn(headings, name) ? headings[name] : name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.map((row, position) => (
            <tr key={position}>
              {row.map((cell, column) => (
                <td key={column} class={typeof cell === "string" ? "" : "number"}>
                  {shown(cell) ?? "–"}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Nothing({ title, children }: { title: string; children: ComponentChildren }) {
  if (study.value?.entries.length) {
    return (
      <Empty icon="image" title={title}>
        {children}
      </Empty>
    );
  }
  return (
    <Empty icon="image" title={t("Start with an image or a map")}>
      <p>{t("One image or land-cover map is enough for a grade. Each further file adds something.")}</p>
      <dl class="needs">
        <dt>{t("More years")}</dt>
        <dd>{t("which way the city is going")}</dd>
        <dt>{t("Districts")}</dt>
        <dd>{t("a grade for each")}</dd>
        <dt>{t("Residents and parks")}</dt>
        <dd>{t("who is left out")}</dd>
        <dt>{t("Yearbook table")}</dt>
        <dd>{t("social and economic indicators")}</dd>
      </dl>
      {children}
    </Empty>
  );
}
