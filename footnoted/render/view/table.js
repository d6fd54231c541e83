// Sorts a research table by a column. It listens on the document, so it also serves a table that is
// put into the page later. A cell is sorted by its data-number or its data-text, and one that has
// neither comes last in both directions.
(() => {
  "use strict";

  const NEXT = { none: "ascending", ascending: "descending", descending: "none" };

  function keyOf(row, column) {
    const { number, text } = row.cells[column]?.dataset ?? {};
    const rank = number !== undefined ? 0 : text !== undefined ? 1 : 2;
    return { row, rank, number: Number(number), text, place: Number(row.dataset.row) };
  }

  function arrange(table) {
    const heading = table.querySelector("thead [aria-sort]");
    const sign = heading?.getAttribute("aria-sort") === "descending" ? -1 : 1;
    const words = new Intl.Collator(table.closest("[lang]")?.lang, { numeric: true });
    const byValue = (a, b) =>
      a.rank === 0 ? a.number - b.number : a.rank === 1 ? words.compare(a.text, b.text) : 0;
    const body = table.tBodies[0];
    const keys = [...body.rows].map((row) => keyOf(row, heading?.cellIndex));
    keys.sort((a, b) => a.rank - b.rank || sign * byValue(a, b) || a.place - b.place);
    // Rows that are in order stay where they are, so a change to one row is cheap.
    let next = body.firstElementChild;
    for (const { row } of keys) {
      if (row === next) next = next.nextElementSibling;
      else body.insertBefore(row, next);
    }
  }

  document.addEventListener("click", (event) => {
    const heading = event.target.closest(".grid thead th:has([data-sorts])");
    if (!heading) return;
    const order = NEXT[heading.getAttribute("aria-sort") ?? "none"];
    for (const each of heading.parentElement.cells) each.removeAttribute("aria-sort");
    if (order !== "none") heading.setAttribute("aria-sort", order);
    arrange(heading.closest("table"));
  });

  // A page that has changed a table's rows sends this from the table, to keep them in order.
  document.addEventListener("rowschange", (event) => arrange(event.target));
})();
