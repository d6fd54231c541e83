// What the views of a run share: the bar that leads between them, and its exports.
import { call, get, send } from "./api.js";
import { button, h } from "./dom.js";
import { actions, confirmed } from "./forms.js";
import { readView } from "./read.js";
import { go } from "./router.js";
import { hasEnded } from "./state.js";
import { tableView } from "./table-run.js";
import { understandView } from "./understand.js";
import { watchView } from "./watch.js";
import { t } from "./words.js";

const REPORT = {
  views: { watch: watchView, read: readView, understand: understandView },
  formats: ["md", "html", "docx", "json", "bib", "ris"],
};
const DIFF = { ...REPORT, formats: ["md", "html", "docx", "json"] };
// Any other kind of run is shown as a report is.
const KINDS = {
  diff: DIFF,
  check: DIFF,
  table: {
    views: { table: tableView, understand: understandView },
    formats: ["csv", "xlsx", "json", "md", "html"],
    exportsUnfinished: true,
  },
};

export async function runView(id, asked, signal) {
  const report = await get(`/tasks/${id}`, signal);
  const { views, formats, exportsUnfinished } = KINDS[report.kind] ?? REPORT;
  const offered = Object.keys(views).filter((name) => name !== "read" || report.result);
  const name = offered.includes(asked) ? asked : offered.includes("read") ? "read" : offered[0];
  if (name !== asked) history.replaceState(null, "", `/runs/${id}/${name}`);
  const { problem, act } = actions();
  const [erase, exports] = [deleteButton(report, act), menu(report, formats, act)];
  erase.hidden = !hasEnded(report);
  exports.hidden = !(report.result || exportsUnfinished);
  // A view that stays when its run ends calls this.
  const onEnd = () => (erase.hidden = false);
  const { content, shown } = await views[name](report, signal, onEnd);
  const tab = (view) =>
    offered.includes(view)
      ? h(
          "a",
          { href: `/runs/${id}/${view}`, "aria-current": view === name && "page" },
          t(`view.${view}`),
        )
      : h("span", { "aria-disabled": "true" }, t(`view.${view}`));
  const bar = h(
    "div.runbar",
    h("nav", { "aria-label": t("nav.run") }, Object.keys(views).map(tab)),
    h("div.tools", erase, exports),
  );
  const title = `${report.query.slice(0, 80)} · ${t(`view.${name}`)}`;
  return { title, content: [bar, h("div.wide", problem), content], shown };
}

function deleteButton({ task_id }, act) {
  const erase = act(async () => {
    if (!(await confirmed(t("delete.sure"), t("delete")))) return;
    await send("DELETE", `/tasks/${encodeURIComponent(task_id)}`);
    go("/", { replace: true });
  });
  return button(t("delete"), erase, "link");
}

function menu({ task_id }, formats, act) {
  const id = encodeURIComponent(task_id);
  const close = () => {
    details.open = false;
    details.firstChild.focus();
  };
  const item = (format) => {
    const label = [t(`export.${format}`), h("small", `.${format}`)];
    return button(
      label,
      act(() => download(id, format).finally(close)),
      "link",
    );
  };
  const print = () => {
    close();
    window.print();
  };
  const details = h(
    "details.menu",
    { onkeydown: (event) => event.key === "Escape" && close() },
    h("summary", t("export")),
    h(
      "div",
      formats.map(item),
      location.pathname.endsWith("/read") && button(t("export.print"), print, "link"),
    ),
  );
  return details;
}

/** A plain link could not send the key. */
async function download(id, format) {
  const response = await call(`/tasks/${id}/export?format=${format}`);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: fileName(response.headers.get("Content-Disposition")) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A name that is not ASCII comes percent-encoded, beside a plain one for older clients. */
function fileName(disposition) {
  const encoded = disposition.match(/filename\*=UTF-8''([^;]+)/i);
  return encoded ? decodeURIComponent(encoded[1]) : disposition.match(/filename="(.*?)"/)[1];
}

for (const leaving of ["pointerdown", "focusin"]) {
  document.addEventListener(leaving, ({ target }) => {
    const open = document.querySelector(".menu[open]");
    if (open && !open.contains(target)) open.open = false;
  });
}
