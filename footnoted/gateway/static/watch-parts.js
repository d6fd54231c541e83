// What the list of watches and the view of one both show, and how they stay up to date.
import { explained } from "./causes.js";
import { facts, fill, h, notice, sleep } from "./dom.js";
import { moment, t } from "./words.js";

const [BUSY_SECONDS, IDLE_SECONDS] = [3, 15];

export const watchPath = (id) => `/watches/${encodeURIComponent(id)}`;
export const runPath = (id) => `/runs/${encodeURIComponent(id)}`;

const isDue = ({ next_check_at: next }, within = 0) =>
  Boolean(next) && Date.parse(next) <= Date.now() + within * 1000;

/** The gateway writes an interval as a number and one letter, such as 90m. */
const interval = ({ every }) => t(`every.${every.at(-1)}`, { n: parseInt(every) });

export function schedule(watch) {
  const { state, checking, last_checked_at: last, next_check_at: next } = watch;
  const coming = isDue(watch) ? t("watches.due") : t("watches.next", { time: moment(next) });
  return facts(
    checking && h("b.running", t("watches.checking")),
    (state !== "active" || !checking) && h(`b.${state}`, t(`watches.${state}`)),
    interval(watch),
    last ? t("watches.last", { time: moment(last) }) : t("watches.never"),
    next && !checking && coming,
  );
}

export const failure = ({ last_outcome: outcome, last_error: message }) =>
  outcome === "failed" &&
  notice("bad", t("watches.failed"), explained({ message }, "failed"), t("watches.failed.text"));

export const noWorker = (setup) =>
  !setup.worker_alive && notice("doubt", t("no_worker.title"), t("watches.no_worker"));

/** A node, and the function that fills it. Content that is as it was keeps the reader's focus. */
export function changing(selector, attributes = {}) {
  const node = h(selector, attributes);
  let drawn;
  function draw(...content) {
    const fresh = h("div", content);
    if (fresh.innerHTML === drawn) return;
    drawn = fresh.innerHTML;
    fill(node, [...fresh.childNodes]);
  }
  return [node, draw];
}

/** Calls `load` for as long as the view is open, and more often while a check is near or runs. */
export async function keepFresh(watches, load, signal) {
  for (let waited = BUSY_SECONDS; ; waited += BUSY_SECONDS) {
    await sleep(BUSY_SECONDS);
    if (signal.aborted) return;
    const isBusy = watches().some((watch) => watch.checking || isDue(watch, BUSY_SECONDS));
    if (document.hidden || (!isBusy && waited < IDLE_SECONDS)) continue;
    await load();
    waited = 0;
  }
}
