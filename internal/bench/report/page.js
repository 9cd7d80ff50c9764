// @ts-check
"use strict";

/**
 * Shows the rows that match the controls. Without scripts, all of them show.
 * @param {HTMLElement} filter
 */
function enableFilter(filter) {
  const kind = /** @type {HTMLSelectElement} */ (document.getElementById("kind"));
  const tool = /** @type {HTMLSelectElement} */ (document.getElementById("tool"));
  const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
  const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
  const body = /** @type {HTMLTableSectionElement} */ (document.getElementById("rows"));
  const rows = Array.from(body.rows, (row) => ({
    row,
    text: Array.from(row.querySelectorAll(".key"), (cell) => cell.textContent).join("\n").toLowerCase(),
  }));

  /** @returns {void} */
  function apply() {
    const wanted = search.value.trim().toLowerCase();
    let matches = 0;
    for (const { row, text } of rows) {
      const match =
        (kind.value === "" || row.dataset.kind === kind.value) &&
        (tool.value === "" || row.dataset.tool === tool.value) &&
        text.includes(wanted);
      row.hidden = !match;
      matches += Number(match);
    }
    shown.value = `${matches.toLocaleString("en")} of ${rows.length.toLocaleString("en")} shown`;
  }

  filter.addEventListener("input", apply);
  // Going back to the page restores the controls without an input event.
  window.addEventListener("pageshow", apply);
  filter.hidden = false;
}

const filter = document.getElementById("filter");
if (filter) {
  enableFilter(filter);
}
