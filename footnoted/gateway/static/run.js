// What the three views of a run share: the bar that leads between them, and its exports.
import { call, get, send } from "./api.js";
import { button, h } from "./dom.js";
import { actions, confirmed } from "./forms.js";
import { readView } from "./read.js";
import { go } from "./router.js";
import { hasEnded } from "./state.js";
import { understandView } from "./understand.js";
import { watchView } from "./watch.js";
import { t } from "./words.js";

const VIEWS = { watch: watchView, read: readView, understand: understandView };
const FORMATS = ["md", "html", "docx", "json", "bib", "ris"];

export async function runView(id, asked, signal) {
  const report = await get(`/tasks/${id}`, signal);
  const offered = Object.keys(VIEWS).filter((name) => name !== "read" || report.result);
  const name = offered.includes(asked) ? asked : report.result ? "read" : "watch";
  if (name !== asked) history.replaceState(null, "", `/runs/${id}/${name}`);
  const { content, shown } = await VIEWS[name](report, signal);
  const tab = (view) =>
    offered.includes(view)
      ? h(
          "a",
          { href: `/runs/${id}/${view}`, "aria-current": view === name && "page" },
          t(`view.${view}`),
        )
      : h("span", { "aria-disabled": "true" }, t(`view.${view}`));
  const { problem, act } = actions();
  const bar = h(
    "div.runbar",
    h("nav", { "aria-label": t("nav.run") }, Object.keys(VIEWS).map(tab)),
    hasEnded(report) && menu(report, act),
  );
  const title = `${report.query.slice(0, 80)} · ${t(`view.${name}`)}`;
  return { title, content: [bar, h("div.wide", problem), content], shown };
}

function menu({ task_id, result }, act) {
  const id = encodeURIComponent(task_id);
  const erase = act(async () => {
    if (!(await confirmed(t("delete.sure"), t("delete")))) return;
    await send("DELETE", `/tasks/${id}`);
    go("/", { replace: true });
  });
  if (!result) return button(t("delete"), erase, "link");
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
      FORMATS.map(item),
      location.pathname.endsWith("/read") && button(t("export.print"), print, "link"),
    ),
  );
  return h("div.tools", button(t("delete"), erase, "link"), details);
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
