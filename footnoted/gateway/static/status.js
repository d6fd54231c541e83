// The head of Watch: what the run does, what it has cost, what is wrong, and the controls.
import { askAgain } from "./again.js";
import { send } from "./api.js";
import { explained } from "./causes.js";
import { button, facts, fill, h, notice, say, tell } from "./dom.js";
import { estimateFacts } from "./estimate.js";
import { actions, confirmed } from "./forms.js";
import { origin } from "./origin.js";
import { hasEnded, stateOf } from "./state.js";
import { dollars, duration, t } from "./words.js";

export function status(now, refresh) {
  const id = encodeURIComponent(now.report.task_id);
  const { problem, act } = actions();
  const steer = (how, body) => send("POST", `/tasks/${id}/${how}`, body).then(refresh);
  const paused = () => stateOf(now.report) === "paused";
  const hold = button(
    "",
    act(() => steer(paused() ? "resume" : "pause")),
  );
  const finish = button(
    t("finish"),
    act(() => steer("resume", { finish: true })),
  );
  const cancel = button(
    t("cancel"),
    act(async () => (await confirmed(t("cancel.sure"), t("cancel.yes"))) && steer("cancel")),
  );
  const [step, totals, news] = [
    h("p.step", { role: "status" }),
    h("div"),
    h("div", { role: "status" }),
  ];
  const meter = h("progress", { "aria-label": t("progress") });

  function draw(sources) {
    const { report, calls } = now;
    const [state, ended] = [stateOf(report), hasEnded(report)];
    say(
      step,
      state !== "running"
        ? t(`state.${paused() && now.fault ? "fault" : state}`)
        : now.reviewing
          ? t("state.approval")
          : now.step || t("state.running"),
    );
    say(hold, t(paused() ? "resume" : "pause"));
    hold.hidden = ended || !(now.plan || paused() || (report.kind === "table" && state === "running"));
    finish.hidden = ended || !(paused() || now.canFinish);
    cancel.hidden = ended;
    meter.value = report.result ? 1 : now.progress;
    const elapsed =
      (ended ? Date.parse(report.updated_at) : Date.now()) - Date.parse(report.created_at);
    const tokens = calls.reduce((sum, call) => sum + call.input_tokens + call.output_tokens, 0);
    const cached = calls.reduce((sum, call) => sum + (call.cached_tokens ?? 0), 0);
    const used = t(cached ? "tokens.cached" : "tokens", { n: tokens, cached });
    const cost = calls.some((call) => call.cost == null)
      ? null
      : calls.reduce((sum, call) => sum + call.cost, 0);
    fill(
      totals,
      facts(
        now.rowsDone,
        duration(elapsed),
        sources > 0 && t("sources.read", { n: sources }),
        calls.length > 0 && [used, dollars(cost)],
      ),
      now.estimate && facts(estimateFacts(now.estimate)),
    );
    tell(news, trouble(now));
  }

  const line = h("div.status", h("div", step, totals), h("div.buttons", hold, finish, cancel));
  const asked = [h("h1.asked", { dir: "auto" }, now.report.query), origin(now.report)];
  return { draw, node: h("header", asked, meter, line, problem, news) };
}

function trouble({ report, fault, waiting, error }) {
  const { cached_from: cached } = report.metadata;
  const state = stateOf(report);
  if (["failed", "timeout"].includes(state)) {
    const cause = explained({ ...error, message: report.error }, "failed");
    return notice("bad", t(`${state}.title`), cause, askAgain(report));
  }
  if (state === "cancelled") {
    const title = t(report.kind === "table" ? "table.cancelled" : "cancelled.title");
    return notice("calm", title, askAgain(report));
  }
  if (state === "paused" && fault)
    return notice("bad", t("fault.title"), explained(fault, "fault"), t("fault.text"));
  if (cached)
    return notice(
      "calm",
      t("cached.title"),
      h("a", { href: `/runs/${encodeURIComponent(cached)}/watch` }, t("cached.see")),
    );
  if (hasEnded(report)) return null;
  if (error) return notice("bad", t("problem.title"), explained(error, "http_503"));
  if (!waiting || state === "paused") return null;
  return notice("doubt", t("waiting.title"), explained(waiting, "waiting"));
}
