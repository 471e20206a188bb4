// Bundles the page into the folder that is named, with the licences of the libraries that went into it.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const out = process.argv[2];
const { metafile } = await build({
  entryPoints: { app: "src/main.tsx", style: "src/styles/index.css" },
  outdir: out,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome110", "firefox115", "safari16"],
  charset: "utf8",
  metafile: true,
});

const bundled = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
const libraries = new Set(bundled.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const licences = [...libraries].sort().map((folder) => {
  const texts = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
  return [folder.replace("node_modules/", ""), ...texts.map((name) => readFileSync(join(folder, name)))].join("\n\n");
});
writeFileSync(join(out, "licences.txt"), licences.join("\n\n"));
for (const name of ["icon.svg", "index.html"]) copyFileSync(join("src", name), join(out, name));
