// Find, and the order of workloads. The form's "input" event runs the search, so other scripts can set it too.

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** Its runs of letters and digits, with a space before and after each. @param {string} text */
const spaced = (text) => ` ${text.toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean).join(" ")} `;

const controls = /** @type {HTMLFormElement?} */ (document.querySelector("form.controls"));
const known = controls?.dataset.known?.split(",") ?? [];
const rows = all("[data-words]").map((element) => ({
  element,
  name: element.dataset.name ?? "",
  words: element.dataset.words?.toLowerCase() ?? "",
  verdicts: element.dataset.verdicts?.split(",") ?? [],
  machine: spaced(element.dataset.machine ?? ""),
}));
const machines = [...new Set(rows.map((row) => row.machine))];

/** @typedef {(typeof rows)[number]} Row */

/** Whether a machine's name has these words in a row. The last may be unfinished, unless it is a number.
 * @param {string} machine
 * @param {string} term
 */
function hasWords(machine, term) {
  const words = spaced(term);
  return /\p{L}/u.test(term) && machine.includes(/ \d+ $/.test(words) ? words : words.trimEnd());
}

/** Words that are part of one verdict or of one machine's name stay together. @param {string} query */
function termsOf(query) {
  /** @type {string[]} */
  const terms = [];
  for (const word of query.toLowerCase().split(/\s+/).filter(Boolean)) {
    const longer = `${terms.at(-1)} ${word}`;
    const isPhrase = known.some((verdict) => verdict.startsWith(longer)) || machines.some((name) => hasWords(name, longer));
    if (terms.length && isPhrase) terms[terms.length - 1] = longer;
    else terms.push(word);
  }
  return terms;
}

/** A whole verdict, or whole words of a machine's name, are not looked for inside other words.
 * @param {string} term
 * @returns {(row: Row) => boolean}
 */
function testFor(term) {
  const whole = spaced(term);
  const isWhole = known.includes(term) || machines.some((name) => hasWords(name, term) && name.includes(whole));
  return (row) =>
    row.verdicts.some((verdict) => verdict.startsWith(term)) ||
    hasWords(row.machine, term) ||
    (isWhole ? spaced(row.words).includes(whole) : row.words.includes(term));
}

/** Leaves only the rows that match every term, and what holds them. @param {string} query */
function find(query) {
  const tests = termsOf(query).map(testFor);
  const isFinding = tests.length > 0;
  for (const row of rows) row.element.hidden = !tests.every((test) => test(row));
  const hasMatch = (/** @type {Element} */ part) => part.querySelector("[data-words]:not([hidden])") !== null;
  for (const group of all("[data-group]")) group.hidden = isFinding && !hasMatch(group);
  // A section has more problems than the opening table, so it decides for both.
  const sections = new Map(all("section[data-series]").map((section) => [section.dataset.series, section]));
  for (const part of all("tbody[data-series]")) {
    part.hidden = Boolean(sections.get(part.dataset.series)?.hidden);
    for (const note of all(".elsewhere", part)) note.hidden = hasMatch(part);
  }
  for (const table of all(".answers")) table.hidden = !table.querySelector("tbody:not([hidden])");
  document.body.classList.toggle("finding", isFinding);

  const count = (/** @type {Row[]} */ some) => new Set(some.map((row) => row.name)).size;
  const found = count(rows.filter((row) => !row.element.hidden));
  if (!isFinding) return "";
  return found ? `${found} of ${count(rows)} ${controls?.dataset.things}` : `Nothing matches “${query.trim()}”.`;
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

controls?.addEventListener("submit", (event) => event.preventDefault());
controls?.words.addEventListener("input", () => (controls.found.value = find(controls.words.value)));
controls?.order?.addEventListener("change", () => sort(controls.order.value));
