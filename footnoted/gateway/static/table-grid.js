// A table's rows and cells, in the export's markup, so that table.js sorts them and report.js opens
// them. A cell keeps its elements when it is filled in, and with them the focus.
import { fill, h, say } from "./dom.js";
import { t } from "./words.js";

const NUMERIC = ["number", "integer"];
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const OPENER = ".claim > [role=button]";

export function tableGrid() {
  const [heads, body, none] = [h("tr"), h("tbody"), h("p.quiet")];
  const table = h("table", h("thead", heads), body);
  const label = { role: "group", "aria-label": t("view.table") };
  const box = h("div.table.grid", label, table);
  const hint = h("p.hint", t("table.hint"));
  const lines = new Map(); // by the row's number
  let counts = { total: 0 };
  walkByArrows(body);

  /** Returns the numbers of the rows that have changed. */
  function update({ row_heading: name, columns, rows, ...rest }) {
    counts = rest.counts;
    if (!heads.cells.length) fill(heads, heading({}), columns.map(heading));
    table.style.setProperty("--columns", columns.length);
    say(heads.querySelector("button"), name || t("table.row_heading"));
    const changed = rows.filter((row) => lines.get(row.number)?.className !== stateOf(row));
    for (const row of changed) {
      if (!lines.has(row.number)) lines.set(row.number, body.appendChild(line(row, columns)));
      drawRow(lines.get(row.number), row, columns);
    }
    if (changed.length && heads.querySelector("[aria-sort]")) keepInOrder(table, box);
    if (!body.querySelector("[tabindex='0']")) body.querySelector(OPENER)?.setAttribute("tabindex", 0);
    return changed.map((row) => row.number);
  }

  function showState(state) {
    const isUnderWay = ["queued", "running", "paused"].includes(state);
    box.classList.toggle("still", state !== "running");
    hint.hidden = !lines.size;
    say(none, lines.size ? "" : t(isUnderWay ? "table.finding" : "table.no_rows"));
  }

  return { node: h("div.prose", hint, box, none), update, showState, counts: () => counts };
}

// The store changes a row only together with its status.
const stateOf = (row) => `row-${row.status}`;

function heading({ name, type, description }) {
  const sorts = h("button", { type: "button", "data-sorts": true, dir: "auto" }, name);
  const kind = NUMERIC.includes(type) && "right";
  return h("th", { scope: "col", class: kind, title: description || null }, sorts);
}

function line({ number, name }, columns) {
  const cell = ({ type }, place) => {
    const card = `cell-${number}-${place + 1}`;
    return h(
      NUMERIC.includes(type) ? "td.right" : "td",
      h("span", { "data-opens": card }, h("span", { role: "button", tabindex: -1, dir: "auto" })),
      h("template", { "data-card": card }), // table-evidence.js fills it when it is wanted
    );
  };
  const head = h("th", { scope: "row", "data-text": name }, h("span", { dir: "auto" }, name), h("small"));
  return h("tr", { "data-row": number }, head, columns.map(cell));
}

function drawRow(tr, row, columns) {
  tr.className = stateOf(row);
  say(tr.querySelector("small"), row.status === "done" ? "" : t(`row.${row.status}`));
  columns.forEach(({ name }, place) => {
    const cell = Object.hasOwn(row.cells, name) ? row.cells[name] : {};
    drawCell(tr.cells[place + 1], cell, row);
  });
}

function drawCell(td, { value, text, verdict, kind, conflicting, empty }, row) {
  const [claim, template] = td.children;
  const opener = claim.firstChild;
  template.content.replaceChildren();
  claim.querySelector(".flag")?.remove();
  const mark = (name) =>
    (claim.className = `claim ${name}${claim.classList.contains("is-open") ? " is-open" : ""}`);
  if (value == null) {
    const why = empty ?? (row.status === "failed" ? "failed" : "unfinished");
    opener.ariaLabel = opener.title = t(`empty.${why}`);
    say(opener, why === "unfinished" ? "…" : "—");
    return mark("blank");
  }
  const shown = verdict === "supported" && conflicting.length ? "disputed" : (verdict ?? "unconfirmed");
  const plain = [value].flat().join("; ");
  if (typeof value === "number" || typeof value === "boolean") td.dataset.number = Number(value);
  else td.dataset.text = plain;
  opener.ariaLabel = null;
  opener.title = t(`cell.${shown}`);
  say(opener, text || plain);
  claim.dataset.kind = kind;
  mark(shown);
  if (shown !== "supported") claim.append(h("span.flag", opener.title));
}

/** A row that is moved loses the focus. */
function keepInOrder(table, box) {
  const [focused, { scrollTop, scrollLeft }] = [document.activeElement, box];
  table.dispatchEvent(new Event("rowschange", { bubbles: true }));
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  box.scrollTo(scrollLeft, scrollTop);
}

/** Tab passes the whole table in one stop, and the arrows move within it. */
function walkByArrows(body) {
  body.addEventListener("focusin", ({ target }) => {
    body.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
    target.tabIndex = 0;
  });
  body.addEventListener("keydown", (event) => {
    if (!(event.key in MOVES) || event.altKey || event.metaKey) return;
    const [[down, right], td] = [MOVES[event.key], event.target.closest("td")];
    const next = body.rows[td.parentElement.sectionRowIndex + down]?.cells[td.cellIndex + right];
    next?.querySelector(OPENER)?.focus();
    event.preventDefault();
  });
}
