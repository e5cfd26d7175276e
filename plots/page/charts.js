// Draws each chart when it comes near the screen, so that a large report opens at once. Also its tooltips, its list of
// values, its SVG file, and all charts for printing.

/** @typedef {Record<string, string | number>} Tip */

const charts = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".chart")]);
const specs = new Map(charts.map((chart) => [chart, chart.textContent]));

/** @param {HTMLElement} chart */
const specText = (chart) => specs.get(chart) ?? "";

/** @param {(string | number)[][]} rows */
function tableOf(rows) {
  const table = document.createElement("table");
  for (const cells of rows) {
    const row = table.insertRow();
    for (const text of cells) row.insertCell().textContent = String(text);
  }
  return table;
}

const tooltip = document.body.appendChild(Object.assign(document.createElement("div"), { className: "tip", hidden: true }));

/**
 * Shows a mark's tip beside the pointer, and always within the window.
 * @param {unknown} _handler
 * @param {MouseEvent} event
 * @param {unknown} _item
 * @param {Tip | string | null} tip
 */
function showTip(_handler, event, _item, tip) {
  tooltip.hidden = !tip;
  if (!tip) return;
  tooltip.replaceChildren(typeof tip === "string" ? tip : tableOf(Object.entries(tip)));
  const gap = 12;
  const { clientWidth, clientHeight } = document.documentElement;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const below = event.clientY + gap;
  const left = Math.min(event.clientX + gap, clientWidth - width - gap / 2);
  const top = below + height <= clientHeight ? below : event.clientY - gap - height;
  tooltip.style.translate = `${Math.max(0, left)}px ${Math.max(0, top)}px`;
}

/** @type {Map<HTMLElement, Promise<void>>} */
const drawings = new Map();

/** @param {HTMLElement} chart */
async function embed(chart) {
  chart.dataset.state = "drawing";
  try {
    const { title, ...spec } = JSON.parse(specText(chart));
    // Room for the ends of the axis's labels.
    const room = (chart.closest("main")?.clientWidth ?? Infinity) - 72;
    if (spec.usermeta?.may_narrow) spec.width = Math.min(spec.width, room);
    await vegaEmbed(chart, spec, { actions: false, renderer: "svg", tooltip: showTip, defaultStyle: false });
    chart.dataset.state = "drawn";
  } catch (error) {
    chart.textContent = `This chart could not be drawn: ${error}`;
    chart.dataset.state = "failed";
    console.error(error);
  }
}

/** @param {HTMLElement} chart */
function draw(chart) {
  if (!drawings.has(chart)) drawings.set(chart, embed(chart));
  return drawings.get(chart);
}

/** A table of the tips of all its marks, for the keyboard and for screen readers. @param {HTMLElement} chart */
function valuesOf(chart) {
  /** @type {Map<string, Tip>} */
  const tips = new Map();
  JSON.parse(specText(chart), (key, value) => {
    if (key === "tip" && typeof value === "object") tips.set(JSON.stringify(value), value);
    return value;
  });
  const names = [...new Set([...tips.values()].flatMap(Object.keys))];
  // A config is long, and would push the numbers out of the box.
  names.sort((a, b) => Number(a === "config") - Number(b === "config"));
  const table = tableOf([...tips.values()].map((tip) => names.map((name) => tip[name] ?? "")));
  const head = table.createTHead().insertRow();
  for (const name of names) head.appendChild(document.createElement("th")).textContent = name;
  const box = Object.assign(document.createElement("div"), { className: "values scroll", tabIndex: 0 });
  box.append(table);
  return box;
}

/** Black on white and with its title, whatever page the figure ends up on. @param {HTMLElement} chart */
async function save(chart) {
  const spec = JSON.parse(specText(chart).replaceAll('"currentColor"', '"black"'));
  const { view } = await vegaEmbed(document.createElement("div"), { ...spec, background: "white", padding: 12 });
  const href = URL.createObjectURL(new Blob([await view.toSVG()], { type: "image/svg+xml" }));
  view.finalize();
  Object.assign(document.createElement("a"), { href, download: `${chart.dataset.name}.svg` }).click();
}

const nearby = new IntersectionObserver(
  (entries) => {
    for (const entry of entries) {
      if (entry.isIntersecting) draw(/** @type {HTMLElement} */ (entry.target));
    }
  },
  { rootMargin: "600px" },
);

for (const chart of charts) {
  nearby.observe(chart);
  const figure = /** @type {HTMLElement} */ (chart.parentElement);
  const list = /** @type {HTMLElement} */ (figure.querySelector(".list"));
  list.addEventListener("click", () => {
    const shown = figure.querySelector(".values");
    if (shown) shown.remove();
    else figure.append(valuesOf(chart));
    list.setAttribute("aria-expanded", String(!shown));
  });
  figure.querySelector(".save")?.addEventListener("click", () => save(chart));
}

/** @type {HTMLElement?} */
let latestTarget = null;

// A chart changes its height when it is drawn, so the page scrolls to a link's target once those around it are.
// An event without a target calls that off.
addEventListener("reveal", async (event) => {
  const target = (latestTarget = /** @type {CustomEvent<HTMLElement?>} */ (event).detail);
  if (!target) return;
  const reach = 3 * innerHeight;
  const isNear = (/** @type {HTMLElement} */ chart) =>
    !chart.closest("details:not([open]), [hidden]") &&
    Math.abs(chart.getBoundingClientRect().top - target.getBoundingClientRect().top) < reach;
  await Promise.all(charts.filter(isNear).map(draw));
  if (target === latestTarget) target.scrollIntoView();
});

const drawForPrint = () => Promise.all(charts.filter((chart) => !chart.closest("[hidden]")).map(draw));

document.querySelector("button.print")?.addEventListener("click", () => drawForPrint().then(() => print()));

/** @type {HTMLDetailsElement[]} */
let openedForPrint = [];
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details")].filter((panel) => !panel.open);
  openedForPrint.push(...closed);
  for (const panel of closed) panel.open = true;
  drawForPrint();
});
addEventListener("afterprint", () => {
  for (const panel of openedForPrint) panel.open = false;
  openedForPrint = [];
});

// Firefox prints without waiting for a drawing. So a report of ordinary size is drawn ahead, a chart at a time.
const mostDrawnAhead = 250;
for (const [index, chart] of charts.slice(0, mostDrawnAhead).entries()) {
  await new Promise((resume) => setTimeout(resume, index === 0 ? 2000 : 20));
  await draw(chart);
}
