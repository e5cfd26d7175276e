// Folds long tables, and gives each cell its column's name for a window too narrow for columns.

for (const table of document.querySelectorAll("table")) {
  const names = [...(table.tHead?.rows[0].cells ?? [])].map((cell) => cell.textContent ?? "");
  for (const row of [...table.tBodies].flatMap((body) => [...body.rows])) {
    for (const cell of [...row.cells].slice(1)) {
      if (cell.colSpan === 1) cell.dataset.label = names[cell.cellIndex];
    }
  }
}

for (const body of document.querySelectorAll("tbody")) {
  const rows = [...body.querySelectorAll("tr[data-words]")];
  const rest = rows.slice(Number(body.dataset.fold ?? rows.length));
  if (rest.length < 2) continue;
  const row = Object.assign(body.insertRow(), { className: "unfold" });
  const cell = Object.assign(row.insertCell(), { colSpan: body.closest("table")?.rows[0].cells.length });
  const button = cell.appendChild(document.createElement("button"));
  const show = (/** @type {boolean} */ isWhole) => {
    for (const one of rest) one.classList.toggle("folded", !isWhole);
    button.textContent = isWhole ? "Show fewer" : `Show ${rest.length} more`;
    button.setAttribute("aria-expanded", String(isWhole));
  };
  button.addEventListener("click", () => {
    show(button.getAttribute("aria-expanded") === "false");
    if (rest[0].classList.contains("folded")) button.scrollIntoView({ block: "nearest" });
  });
  show(false);
}
