// Links to problems, the search and the order of workloads.

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** Leaves only the problems that have every word, and their workloads. @param {string} query */
function find(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  for (const problem of all("[data-words]")) {
    const text = problem.dataset.words?.toLowerCase() ?? "";
    problem.hidden = !words.every((word) => text.includes(word));
  }
  // A section has more problems than the opening table, so it decides for both.
  const sections = all(".workloads > details");
  const found = sections.filter((section) => section.querySelector("[data-words]:not([hidden])"));
  const names = new Set(found.map((section) => section.dataset.workload));
  for (const part of all("[data-workload]")) part.hidden = !names.has(part.dataset.workload);
  return words.length ? `${found.length} of ${sections.length} workloads` : "";
}

/** @type {Record<string, (a: DOMStringMap, b: DOMStringMap) => number>} */
const orders = {
  gain: (a, b) => Number(b.gain) - Number(a.gain) || orders.number(a, b),
  workload: (a, b) => String(a.workload).localeCompare(String(b.workload)),
  number: (a, b) => Number(a.number) - Number(b.number),
};

/** @param {string} order */
function sort(order) {
  const parts = all("[data-workload]").sort((a, b) => orders[order](a.dataset, b.dataset));
  for (const part of parts) part.parentElement?.append(part);
}

const controls = /** @type {HTMLFormElement?} */ (document.querySelector("form.controls"));

/** @param {string} query */
function search(query) {
  if (!controls) return;
  controls.words.value = query;
  controls.found.value = find(query);
}

controls?.addEventListener("submit", (event) => event.preventDefault());
controls?.words.addEventListener("input", () => search(controls.words.value));
controls?.order.addEventListener("change", () => sort(controls.order.value));

/** Opens what the address names, with every panel around it. */
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) search("");
  for (let panel = target.closest("details"); panel; panel = panel.parentElement?.closest("details") ?? null) {
    panel.open = true;
  }
  // The charts' script does the scrolling.
  dispatchEvent(new CustomEvent("reveal", { detail: target }));
  (target.querySelector("summary") ?? target).focus({ preventScroll: true });
}

addEventListener("hashchange", reveal);
reveal();

addEventListener("click", (event) => {
  const clicked = /** @type {Element} */ (event.target);
  const panel = /** @type {HTMLDetailsElement?} */ (clicked.closest("details[id] > summary")?.parentElement);
  if (panel && !panel.open) history.replaceState(null, "", `#${panel.id}`);
  // All of a problem's row is its link, unless the click ends a selection.
  const row = getSelection()?.isCollapsed ? clicked.closest("tr[data-words]") : null;
  const link = /** @type {HTMLAnchorElement?} */ (clicked.closest("a[href^='#']") ?? row?.querySelector("a"));
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (location.hash !== link.hash) history.pushState(null, "", link.hash);
  reveal();
});
