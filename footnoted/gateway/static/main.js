// The frame, and which view an address stands for. A view gives its content and its title, and
// does nothing more once its signal is aborted.
import { showTrouble } from "./api.js";
import { askView } from "./ask.js";
import { errorText } from "./causes.js";
import { button, fill, h } from "./dom.js";
import { keyView } from "./key.js";
import { profileView } from "./profile.js";
import { redraw } from "./router.js";
import { runView } from "./run.js";
import { tableFormView } from "./table-form.js";
import { watchDetailView } from "./watch-detail.js";
import { watchListView } from "./watch-list.js";
import { language, otherLanguage, switchLanguage, t } from "./words.js";

const main = document.querySelector("main");
let showing;

function viewOfAddress(signal) {
  const [, place, id, view] = location.pathname.split("/");
  if (place === "runs") return runView(id, view, signal);
  if (place === "table") return tableFormView(signal);
  if (place === "watches") return id ? watchDetailView(id, signal) : watchListView(signal);
  return place === "profile" ? profileView(signal) : askView(signal);
}

async function show(view) {
  const first = !showing;
  showing?.abort();
  const { signal } = (showing = new AbortController());
  document.documentElement.lang = language;
  fill(document.querySelector(".masthead"), masthead());
  showTrouble("");
  main.ariaBusy = true;
  const { title, content, shown } = await view(signal).catch(problemView);
  if (signal.aborted) return;
  document.title = `${title} · footnoted`;
  fill(main, content).ariaBusy = false;
  if (!first) scrollTo(0, 0); // after a reload, the browser restores the place
  const start = main.querySelector("[autofocus]") ?? (first ? null : main.querySelector("h1"));
  if (start?.matches("h1")) start.tabIndex = -1;
  start?.focus({ preventScroll: true });
  shown?.();
}

function masthead() {
  const link = (href, text) =>
    h("a", { href, "aria-current": location.pathname === href && "page" }, text);
  const other = button(t("other_language"), () => redraw(switchLanguage()), "link");
  other.lang = otherLanguage();
  return [
    h("a.wordmark", { href: "/", "aria-label": "footnoted" }, "footnoted", h("sup", "[1]")),
    h(
      "nav",
      { "aria-label": t("nav.site") },
      link("/", t("nav.ask")),
      link("/watches", t("nav.watches")),
      link("/profile", t("nav.profile")),
      other,
    ),
  ];
}

function problemView(error) {
  const missing = [400, 404].includes(error.status);
  const title = t(missing ? "missing.title" : "problem.title");
  const next = missing ? h("a", { href: "/" }, t("missing.back")) : button(t("try_again"), redraw);
  const cause = missing ? t("missing.text") : errorText(error);
  return { title, content: h("div.column", h("h1", title), h("div.lede", cause), h("p", next)) };
}

addEventListener("moved", () => show(viewOfAddress));
addEventListener("locked", () => show(keyView));
// What a view does in the background ends here: quietly if the view was left.
addEventListener("unhandledrejection", (event) => {
  const { name, status } = event.reason;
  if (name !== "AbortError" && status === undefined) return;
  event.preventDefault();
  if (status && status !== 401) show(() => Promise.reject(event.reason));
});
redraw();
