// Past runs. The words that they are searched by are kept in the address.
import { get } from "./api.js";
import { button, facts, fill, h, say, sleep } from "./dom.js";
import { stateName } from "./state.js";
import { dollars, moment, t } from "./words.js";

const PAGE = 20;
const REFRESH_SECONDS = 5;

export async function pastRuns(signal) {
  const value = new URLSearchParams(location.search).get("q");
  const label = t("past.search");
  const search = h("input", {
    type: "search",
    maxlength: 200,
    value,
    placeholder: label,
    "aria-label": label,
    oninput,
  });
  const [items, count] = [h("ol.runs"), h("p.quiet", { role: "status" })];
  const more = button(t("past.more"), () => load(items.children.length));

  async function load(offset) {
    const q = search.value;
    const { tasks, total_count: n } = await get(
      `/tasks?${new URLSearchParams({ q, limit: PAGE, offset })}`,
      signal,
    );
    if (q !== search.value) return;
    fill(items, [...items.children].slice(0, offset), tasks.map(item));
    if (offset) items.children[offset]?.querySelector("a").focus();
    more.hidden = items.children.length >= n;
    search.hidden = !n && !q && document.activeElement !== search;
    say(count, q ? t("past.found", { n }) : n ? "" : t("past.none"));
  }

  async function oninput() {
    const q = search.value;
    await sleep(0.2);
    if (q !== search.value || signal.aborted) return;
    history.replaceState(null, "", q ? `/?${new URLSearchParams({ q })}` : "/");
    await load(0);
  }

  async function keepFresh() {
    for (; !signal.aborted; await sleep(REFRESH_SECONDS)) {
      const inUse = items.contains(document.activeElement) || items.children.length > PAGE;
      if (items.querySelector(".live") && !inUse && !document.hidden) await load(0);
    }
  }

  await load(0);
  sleep(REFRESH_SECONDS).then(keepFresh);
  return h("section.past", h("header", h("h2", t("past.title")), search), count, items, more);
}

function item(run) {
  const awaited = !run.completed_at && run.step?.endsWith("approval");
  const state = awaited ? "approval" : stateName(run.status, run.outcome);
  const cost = run.total_token_usage.cost_usd;
  return h(
    run.completed_at ? "li" : "li.live",
    h("a", { href: `/runs/${encodeURIComponent(run.task_id)}`, dir: "auto" }, run.query),
    facts(
      state !== "complete" && h(`b.${state}`, t(`state.${state}`)),
      moment(run.created_at),
      t(`depth.${run.mode}`),
      cost > 0 && dollars(cost),
    ),
  );
}
