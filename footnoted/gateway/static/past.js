// Past runs. The words that they are searched by are kept in the address.
import { get } from "./api.js";
import { button, facts, fill, h, say, sleep } from "./dom.js";
import { forkedFrom } from "./origin.js";
import { presetName } from "./presets.js";
import { stateName } from "./state.js";
import { dollars, known, moment, t } from "./words.js";

const PAGE = 20;
const MOST_PER_CALL = 100;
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
  const more = button(t("past.more"), showEarlier);
  let runs = [];

  async function showEarlier() {
    const last = runs.at(-1).created_at;
    await load(runs.length + PAGE);
    const first = runs.findIndex((run) => Date.parse(run.created_at) < Date.parse(last));
    items.children[first]?.querySelector("a").focus();
  }

  async function load(wanted = PAGE) {
    const q = search.value;
    const { found, n } = await newest(q, wanted, signal);
    if (q !== search.value) return;
    fill(items, (runs = found).map(item));
    more.hidden = wanted >= n;
    search.hidden = !n && !q && document.activeElement !== search;
    say(count, q ? t("past.found", { n }) : n ? "" : t("past.none"));
  }

  async function oninput() {
    const q = search.value;
    await sleep(0.2);
    if (q !== search.value || signal.aborted) return;
    history.replaceState(null, "", q ? `/?${new URLSearchParams({ q })}` : "/");
    await load();
  }

  async function keepFresh() {
    for (; !signal.aborted; await sleep(REFRESH_SECONDS)) {
      const inUse = items.contains(document.activeElement) || items.children.length > PAGE;
      if (items.querySelector(".live") && !inUse && !document.hidden) await load();
    }
  }

  await load();
  sleep(REFRESH_SECONDS).then(keepFresh);
  return h("section.past", h("header", h("h2", t("past.title")), search), count, items, more);
}

/** Runs come and go while the list is open, so it is always read from the top. */
async function newest(q, wanted, signal) {
  const found = new Map();
  let n = Infinity;
  for (let offset = 0; offset < Math.min(wanted, n); offset += MOST_PER_CALL) {
    const limit = Math.min(wanted - offset, MOST_PER_CALL);
    const part = await get(`/tasks?${new URLSearchParams({ q, limit, offset })}`, signal);
    for (const run of part.tasks) found.set(`${run.task_id} ${run.created_at}`, run);
    n = part.total_count;
  }
  return { found: [...found.values()], n };
}

function item(run) {
  const awaited = !run.completed_at && run.step?.endsWith("approval");
  const held = run.paused_by_fault ? "fault" : awaited && "approval";
  const state = held || stateName(run.status, run.outcome);
  const kind = known(`kind.${run.mode}`);
  const cost = run.total_token_usage.cost_usd;
  return h(
    run.completed_at ? "li" : "li.live",
    h("a", { href: `/runs/${encodeURIComponent(run.task_id)}`, dir: "auto" }, run.query),
    facts(
      kind && h("span.kind", kind),
      state !== "complete" && h(`b.${state}`, t(`state.${state}`)),
      moment(run.created_at),
      !kind && presetName(run.mode),
      cost > 0 && dollars(cost),
      forkedFrom(run),
    ),
  );
}
