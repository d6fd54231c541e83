// Read: the server's reading view, with a follow-up question. The open claim is in the address.
import { askAgain } from "./again.js";
import { get } from "./api.js";
import { compareWith } from "./compare.js";
import { offerContext } from "./context.js";
import { drawDiff } from "./diff.js";
import { h, notice, section } from "./dom.js";
import { followUp } from "./follow.js";
import { origin } from "./origin.js";
import { offerToAsk } from "./passage.js";
import { rewrite } from "./rewrite.js";
import { keepUpToDate } from "./watch-form.js";
import { day, t } from "./words.js";

// The page's only markup from a string. The server has escaped every text in it.
const rules = { createHTML: (markup) => markup };
const policy = window.trustedTypes?.createPolicy("report", rules) ?? rules;

/** A `div` with a reading view that the gateway has written. */
export function parsed(html) {
  const holder = h("div.article");
  holder.innerHTML = policy.createHTML(html);
  return holder;
}

export async function readView(report, signal) {
  const [id, session] = [encodeURIComponent(report.task_id), report.session_id];
  const [{ html, follow_up: options, rewrite: brief }, { tasks }] = await Promise.all([
    get(`/tasks/${id}/article`, signal),
    session ? get(`/tasks?limit=100&session_id=${session}`, signal) : { tasks: [] },
  ]);
  const holder = parsed(html);
  const article = holder.querySelector(".report");
  if (report.metadata.diff) await drawDiff(article, report, signal);
  unlinkFiles(holder);
  holder.addEventListener("evidence", ({ detail: name, target }) => {
    noteInAddress(name);
    unlinkFiles(target);
    if (name) offerContext(target, id, signal);
  });
  function shown() {
    const openers = [...holder.querySelectorAll("[data-opens]")];
    const named = openers.find((opener) => `#${opener.dataset.opens}` === location.hash);
    (named ?? holder.querySelector(".evidence[open] [data-close]"))?.click();
  }
  const path = location.pathname;
  function onTravel(event) {
    if (location.pathname !== path) return;
    event.preventDefault();
    shown();
    setTimeout(() => (history.scrollRestoration = "auto"));
  }
  addEventListener("travelled", onTravel, { signal });
  if (report.metadata.diff) return { content: holder, shown };
  // The server does not know the reader's time zone, so its date may be a day off.
  article.querySelector("header .facts > span").textContent = day(report.updated_at, article.lang);
  const [follow, again] = [options && followUp(id, options), brief && rewrite(report, brief)];
  if (follow) offerToAsk(holder, follow.about, signal);
  const byline = article.querySelector("header .facts");
  byline.before(origin(report) ?? "");
  byline.append(again?.opener ?? "");
  const after = [
    tasks.length > 1 && thread(id, tasks),
    follow?.node ?? h("p.quiet.follow", t("follow.none")),
    again?.node,
    report.kind === "research" && [keepUpToDate(report), compareWith(report, signal)],
  ];
  return {
    content: [h("div.column.before", remark(report)), holder, h("div.column.after", after)],
    shown,
  };
}

/** Open evidence is one step in the history, whichever claim it is of, so that Back closes it. */
function noteInAddress(name) {
  const hash = name ? `#${name}` : "";
  if (hash === location.hash) return;
  if (!location.hash) {
    history.scrollRestoration = "manual"; // Back is to leave the reader where they have read to
    history.pushState({ evidence: true }, "", hash);
    history.scrollRestoration = "auto";
  } else if (!name && history.state?.evidence) history.back();
  else history.replaceState(history.state, "", location.pathname + hash);
}

/** A page on the web may not open a file. */
export function unlinkFiles(within) {
  for (const link of within.querySelectorAll("a[href^='file:' i]"))
    link.replaceWith(h("span.name", link.textContent));
}

function remark(report) {
  const { outcome, cached_from: cached } = report.metadata;
  const id = encodeURIComponent(report.task_id);
  const why = h("a", { href: `/runs/${id}/understand` }, t("outcome.why"));
  return [
    cached &&
      notice("calm", t("cached.title"), [
        h("a", { href: `/runs/${encodeURIComponent(cached)}` }, t("cached.see")),
        " · ",
        askAgain(report),
      ]),
    outcome &&
      outcome !== "complete" &&
      notice("doubt", t(`outcome.${outcome}`), [why, " · ", askAgain(report)]),
  ];
}

function thread(id, tasks) {
  const item = ({ task_id: other, query }) =>
    h(
      "li",
      { dir: "auto" },
      encodeURIComponent(other) === id
        ? h("b", query)
        : h("a", { href: `/runs/${encodeURIComponent(other)}` }, query),
    );
  return section(t("thread"), h("ol.thread", tasks.toReversed().map(item)));
}
