// Draws each chart when it comes near the screen, so that a large report opens at once.

const dark = matchMedia("(prefers-color-scheme: dark)");

/** @param {HTMLElement} chart */
async function draw(chart) {
  if (chart.dataset.state) return;
  chart.dataset.state = "drawing";
  try {
    const tooltip = { theme: dark.matches ? "dark" : "light" };
    await vegaEmbed(chart, JSON.parse(chart.textContent), { actions: false, renderer: "svg", tooltip });
    chart.dataset.state = "drawn";
  } catch (error) {
    chart.textContent = `This chart could not be drawn: ${error}`;
    chart.dataset.state = "failed";
    console.error(error);
  }
}

const charts = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".chart")]);
const nearby = new IntersectionObserver(
  (entries) => {
    for (const entry of entries) {
      if (entry.isIntersecting) draw(/** @type {HTMLElement} */ (entry.target));
    }
  },
  { rootMargin: "600px" },
);
for (const chart of charts) nearby.observe(chart);
addEventListener("beforeprint", () => charts.filter((chart) => !chart.closest("details:not([open])")).forEach(draw));
