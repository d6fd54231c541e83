// The plan as a tree. It only grows, so that nothing is taken from under a reader's focus.
import { fill, h, outside, say, section } from "./dom.js";
import { t } from "./words.js";

const ENDINGS = ["workflow.cancelled", "ERROR_OCCURRED"];

export function tree(skipped) {
  const [tasks, read, items] = [new Map(), new Set(), h("ol.tree")];

  function add({ type, agent_id: id, payload }) {
    for (const planned of payload.plan?.subtasks ?? []) {
      if (tasks.has(planned.id)) continue;
      tasks.set(planned.id, branch(planned, skipped));
      items.append(tasks.get(planned.id).node);
    }
    for (const { url } of [...(payload.sources ?? []), ...(payload.reading ?? [])]) read.add(url);
    tasks.get(id)?.add(type, payload);
    if (ENDINGS.includes(type)) for (const task of tasks.values()) task.stop();
  }

  return { add, node: section(t("plan"), items), sourceCount: () => read.size };
}

function branch({ name, round }, skipped) {
  const [state, count] = [h("p.quiet"), h("summary")];
  const [queries, sources] = [h("ul.queries", { "aria-label": t("queries") }), h("ul")];
  const folded = h("details", { hidden: true }, count, sources);
  // The latest turn is in view while the researcher works. Every turn stays in the fold.
  const [latest, turns] = [h("div.turn"), h("ol.turns")];
  const log = h("details.log", { hidden: true }, h("summary", t("reading.log")), turns);
  const node = h("li", h("h3", { dir: "auto" }, name), state, latest, queries, folded, log);
  let why = "";
  const seen = new Set();
  const isNew = (key) => !seen.has(key) && seen.add(key);

  function become(kind, values) {
    node.className = kind;
    say(state, t(`task.${kind}`, values) + (round > 1 ? ` · ${t("round", { n: round })}` : ""));
  }

  function observe(reason, reading) {
    fill(latest, turn(reason, reading));
    if (!reading.length) return;
    turns.append(h("li.turn", turn(reason, reading)));
    log.hidden = false;
  }

  function add(type, payload) {
    if (type === "AGENT_STARTED") become("searching");
    if (type === "TOOL_INVOKED") {
      become(payload.queries?.length ? "searching" : "reading");
      fill(latest, turn((why = payload.why ?? ""), []));
    }
    if (type === "TOOL_OBSERVATION") {
      become("reading");
      observe(payload.why || why, payload.reading ?? []);
    }
    if (type === "AGENT_COMPLETED")
      become(payload.failed ? "failed" : payload.findings ? "done" : "empty", {
        n: payload.findings,
      });
    for (const query of payload.queries?.filter(isNew) ?? [])
      queries.append(h("li", { dir: "auto" }, query));
    const met = [payload.sources, payload.reading, payload.skipped].flatMap((some) => some ?? []);
    for (const { url, title, reason } of met) {
      if (isNew(url))
        sources.append(reason ? skipped({ url, reason }) : h("li", link(url, title)));
    }
    const [all, unread] = [sources.children.length, sources.querySelectorAll(".skipped").length];
    say(
      count,
      t("sources", { n: all - unread }) +
        (unread ? ` · ${t("sources.skipped", { n: unread })}` : ""),
    );
    folded.hidden = !all;
  }

  const stop = () => node.matches(".waiting, .searching, .reading") && become("stopped");
  become("waiting");
  return { add, stop, node };
}

/** A source with no title of its own may be given its address as one. */
const link = (url, title) => (title && title !== url ? outside(url, title) : outside(url));

const turn = (why, reading) => [
  why && h("p", { dir: "auto" }, why),
  reading.length > 0 && h("ul", reading.map(part)),
];

function part({ url, title, sections, whole }) {
  const extent = whole ? t("reading.whole") : sections.filter((name) => name !== title).join(" · ");
  return h("li", link(url, title), " ", extent && h("small", { dir: "auto" }, extent));
}
