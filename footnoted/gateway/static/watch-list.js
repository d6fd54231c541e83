// The owner's watches, and the form that adds one.
import { get } from "./api.js";
import { news } from "./diff-counts.js";
import { h } from "./dom.js";
import { fold } from "./forms.js";
import { newWatch } from "./watch-form.js";
import { changing, keepFresh, noWorker, runPath, schedule, watchPath } from "./watch-parts.js";
import { moment, t } from "./words.js";

export async function watchListView(signal) {
  const [items, draw] = changing("ol.runs.watches");
  let watches = [];

  async function load() {
    ({ watches } = await get("/watches", signal));
    draw(watches.map(item));
    items.hidden = !watches.length;
  }

  const [setup, profile, presets] = await Promise.all([
    ...["/setup", "/profile", "/presets"].map((path) => get(path, signal)),
    load(),
  ]);
  keepFresh(() => watches, load, signal);
  const form = newWatch(setup, presets, profile.research_strategy ?? presets.default);
  const adding = fold(t("watches.add"), t("watches.add.hint"), form);
  adding.open = !watches.length || Boolean(form.elements.query.value);
  const lede = watches.length ? t("watches.text") : t("watches.none");
  const content = [h("h1", t("nav.watches")), h("p.lede", lede), adding, noWorker(setup), items];
  return { title: t("nav.watches"), content: h("div.column", content) };
}

const item = (watch) =>
  h(
    "li",
    h("a", { href: watchPath(watch.id), dir: "auto" }, watch.query),
    schedule(watch),
    watch.last_outcome === "failed" && h("p.latest", h("b.failed", t("watches.failed"))),
    latest(watch),
  );

function latest({ last_change: change, last_changed_at: time, report }) {
  if (!time) return report && h("p.latest.quiet", t("watches.no_change"));
  const when = t("watches.changed", { time: moment(time) });
  if (!change) return h("p.latest.quiet", when);
  return [
    h("p.latest", h("a", { href: runPath(change.task_id) }, when), " · ", news(change.counts)),
    h("p.latest.first", { dir: "auto" }, change.summary[0]),
  ];
}
