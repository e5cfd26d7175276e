// Links within the page, and the way back from them.

const links = [...document.querySelectorAll("a")];
const search = /** @type {HTMLInputElement?} */ (document.querySelector(".controls input"));

/** @param {string} query */
function setSearch(query) {
  if (!search || search.value === query) return;
  search.value = query;
  search.dispatchEvent(new Event("input"));
}

/** Opens what the address names, with every panel around it. */
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) setSearch("");
  for (let panel = target.closest("details"); panel; panel = panel.parentElement?.closest("details") ?? null) {
    panel.open = true;
  }
  // The charts' script does the scrolling.
  dispatchEvent(new CustomEvent("reveal", { detail: target }));
  const stop = /** @type {HTMLElement} */ (target.querySelector(":scope > summary") ?? target);
  if (stop.tabIndex < 0) stop.tabIndex = -1;
  stop.focus({ preventScroll: true });
}

// Back returns to the link that was followed, and to the search that showed it.
addEventListener("popstate", ({ state }) => {
  if (!state) return reveal();
  setSearch(state.query);
  dispatchEvent(new CustomEvent("reveal"));
  // After the browser's own move to the address, which takes the focus.
  setTimeout(() => links[state.link]?.focus());
});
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
  history.replaceState({ link: links.indexOf(link), query: search?.value ?? "" }, "");
  history.pushState(null, "", link.hash);
  reveal();
});
