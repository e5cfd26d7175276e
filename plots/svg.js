// Draws each NAME.vl.json of a folder as NAME.svg beside it: node svg.js FOLDER

import { readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { View, parse } from "vega";
import { compile } from "vega-lite";

/**
 * @param {import("vega-lite").TopLevelSpec} spec
 * @returns {Promise<string>}
 */
function toSvg(spec) {
  // Black on white, whatever page the figure ends up on.
  const forPaper = JSON.parse(JSON.stringify(spec).replaceAll('"currentColor"', '"black"'));
  return new View(parse(compile({ ...forPaper, background: "white", padding: 12 }).spec), { renderer: "none" }).toSVG();
}

const folder = process.argv[2];
const names = (await readdir(folder)).filter((name) => name.endsWith(".vl.json"));
for (const name of names) {
  const svg = await toSvg(JSON.parse(await readFile(join(folder, name), "utf8")));
  await writeFile(join(folder, name.replace(/\.vl\.json$/, ".svg")), svg);
}
console.log(`${names.length} figures are in ${folder}`);
