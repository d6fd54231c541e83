// Watch: everything here is drawn from the run's events, so a reload draws it again.
import { get } from "./api.js";
import { understood } from "./brief.js";
import { explained } from "./causes.js";
import { draft } from "./draft.js";
import { h, section, sleep, tell } from "./dom.js";
import { planReview } from "./review.js";
import { go } from "./router.js";
import { hasEnded, stateOf } from "./state.js";
import { skippedSources } from "./skipped.js";
import { status } from "./status.js";
import { follow } from "./stream.js";
import { tree } from "./tree.js";
import { known, language, t } from "./words.js";

const POLL_SECONDS = 5; // a pause with no worker to confirm it is in no event
export const TURNS = ["WORKFLOW_STARTED", "workflow.paused", "workflow.resumed"];

export async function watchView(first, signal) {
  const id = encodeURIComponent(first.task_id);
  const now = { report: first, step: "", progress: 0, calls: [] };
  const hasModel = hasEnded(first) || Boolean((await get("/setup", signal)).model);
  const [plan, writing] = [tree(skippedSources(id, signal)), draft()];
  const [review, brief] = [planReview(first, hasModel), h("div")];
  const [head, warnings] = [status(now, refresh), h("ul.remarks")];
  const warned = section(t("warnings"), warnings);
  const work = h("div.columns", plan.node, writing.node);

  function draw() {
    const ended = hasEnded(now.report);
    review.node.hidden = ended || !now.reviewing;
    plan.node.hidden = !now.plan; // A fork has a draft, but researches nothing.
    work.hidden = !now.plan && writing.isEmpty();
    const { plan: latest, language: written } = now.report.metadata;
    tell(brief, review.node.hidden && understood(latest ?? now.plan, written));
    work.classList.toggle("still", stateOf(now.report) !== "running");
    writing.node.hidden = ended && writing.isEmpty();
    warned.hidden = !warnings.children.length;
    head.draw(plan.sourceCount());
  }

  async function refresh() {
    const report = await get(`/tasks/${id}`, signal);
    if (!hasEnded(now.report)) now.report = report;
    draw();
  }

  function onEvent(event) {
    for (const part of [plan, writing, review]) part.add(event);
    note(now, event);
    if (event.type === "WARNING" && !event.payload.passing) warnings.append(warning(event));
    if (TURNS.includes(event.type) && !hasEnded(now.report)) refresh();
    draw();
  }

  async function watch() {
    await follow(id, onEvent, signal);
    if (hasEnded(first)) return;
    await refresh();
    if (hasEnded(now.report)) go(`/runs/${id}`, { replace: !now.report.result });
  }

  draw();
  watch();
  tick(now, draw, refresh, signal);
  return { content: h("div.wide", head.node, review.node, brief, work, warned) };
}

/** Keeps the clock going until the run has ended. */
export async function tick(now, draw, refresh, signal) {
  for (let second = 1; !hasEnded(now.report); second++) {
    await sleep(1);
    signal.throwIfAborted();
    if (second % POLL_SECONDS || document.hidden) draw();
    else await refresh();
  }
}

export function warning({ message, payload }) {
  const code = payload.cached_from ? "cached" : payload.code;
  return h("li", explained({ ...payload, message, code }, "warning.other"));
}

/** Takes from an event what the head of the view says. */
export function note(now, { type, message, payload, agent_id: agent }) {
  const cause = { ...payload, message };
  now.waiting = payload.passing && cause;
  now.canFinish = Boolean(payload.waiting_for);
  if (payload.call) now.calls.push(payload.call);
  if (payload.estimate) now.estimate = payload.estimate;
  if (payload.plan) now.plan = payload.plan;
  if (payload.review) now.reviewing = payload.review.status === "reviewing";
  if (type === "workflow.paused") now.fault = payload.fault && cause;
  if (type === "workflow.resumed") now.fault = false;
  if (type === "ERROR_OCCURRED") now.error = cause;
  // The first search is the planner's, and has no agent.
  if (type === "TOOL_INVOKED" && !agent) now.step = t("step.first_search");
  if (type === "TOOL_OBSERVATION" && !agent) now.step = now.stage;
  if (type !== "PROGRESS" || payload.iteration || payload.estimate) return;
  now.progress = payload.progress ?? now.progress;
  const other = language === "en" ? message : t("state.running");
  const step = "total" in payload ? t("step.index", payload) : known(`step.${payload.step}`, other);
  if (payload.step)
    now.stage = payload.round > 1 ? t("step.round", { step, n: payload.round }) : step;
  now.step = payload.step || payload.done >= payload.total ? now.stage : step;
}
