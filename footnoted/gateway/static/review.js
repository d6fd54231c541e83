// A plan that waits for approval. It is edited directly, or amended by answers and other words.
import { send } from "./api.js";
import { understood } from "./brief.js";
import { button, fill, h, say } from "./dom.js";
import { actions, box, field, keep, stored } from "./forms.js";
import { openQuestions } from "./questions.js";
import { subtaskEditor } from "./subtasks.js";
import { t } from "./words.js";

export function planReview(report, hasModel) {
  const id = encodeURIComponent(report.task_id);
  const place = `review:${id}:${report.created_at}`;
  // After a reload the events tell of every version again, and edits belong to the last one seen.
  const seen = stored(`${place}:version`, 1);
  let version;
  const { problem, act } = actions();
  const editor = subtaskEditor(`${place}:subtasks`, tellUnsent);
  const questions = openQuestions(`${place}:answers`, tellUnsent);
  const heading = h("h2", { tabindex: -1 }, t("review.title"));
  const [news, brief, said] = [h("p.quiet", { role: "status" }), h("div"), h("ul.said")];
  const example = t(hasModel ? "review.example" : "review.orders");
  const feedback = box({ name: "feedback", rows: 3, required: false, placeholder: example });

  /** An error shows beside the control. Nothing can be typed that the answer would overwrite. */
  const deciding = (action) => {
    const run = act(async () => {
      const [focused, parts] = [document.activeElement, [asking, editing, wording]];
      for (const part of parts) part.inert = true;
      const next = await action().finally(() => {
        for (const part of parts) part.inert = false;
        tellVersion();
        refocus(focused);
      });
      next?.focus();
    });
    return (event) => {
      (event.currentTarget.closest("form") ?? approval).after(problem);
      run(event);
    };
  };

  /** A row that has been drawn again is found by its label. */
  function refocus(old) {
    const again = old.ariaLabel && [...editing.elements].find((e) => e.ariaLabel === old.ariaLabel);
    (again || (old.checkVisibility() ? old : heading)).focus({ preventScroll: true });
  }

  async function decide(body) {
    const response = await send("POST", `/tasks/${id}/review`, body, { "If-Match": version });
    return response.json();
  }

  async function save() {
    if (!editor.isChanged()) return;
    const review = await decide({ action: "edit", subtasks: editor.edits() });
    if (review.version >= version) editor.reset(review.plan.subtasks);
    show(review);
  }

  async function amend() {
    const message = [...questions.lines(), feedback.value.trim()].filter(Boolean).join("\n");
    if (!message) throw new Error(t("review.nothing"));
    await save();
    say(news, t("review.changing"));
    show(await decide({ action: "feedback", message }));
    questions.clear();
    wording.reset();
    tellUnsent();
    return heading;
  }

  /** A model may make anything of words, so a person sees the plan that they give first. */
  async function approve() {
    if (questions.lines().length) {
      asking.after(problem); // On a phone, the questions are far from this button.
      throw new Error(t("review.unanswered"));
    }
    if (feedback.value.trim()) throw new Error(t("review.unsent"));
    await save();
    await decide({ action: "approve" });
    const title = document.querySelector("h1");
    title.tabIndex = -1;
    return title; // the button is about to go
  }

  const submit = (label) => h("button.plain", { type: "submit" }, label);
  const [sendAnswers, saveEdits] = [submit(t("review.answer")), submit(t("review.save"))];
  const undo = button(t("review.undo"), editor.undo, "link");
  const approves = button("", deciding(approve), "primary");
  const asking = h(
    "form.questions",
    { onsubmit: deciding(amend) },
    h("h3", t("review.questions")),
    questions.node,
    sendAnswers,
  );
  const editing = h(
    "form.editing",
    { onsubmit: deciding(save) },
    h("h3", t("review.topics")),
    editor.list,
    h("div.buttons", editor.add, saveEdits, undo),
    editor.news,
  );
  const wording = h(
    "form.stack",
    { onsubmit: deciding(amend) },
    said,
    field(t("review.ask"), feedback),
    h("div.buttons", submit(t("review.amend"))),
  );
  const approval = h("div.go-ahead", approves);

  const tellVersion = () => say(news, t("review.version", { version }));

  function tellUnsent() {
    const isEdited = editor.isChanged();
    saveEdits.hidden = undo.hidden = !isEdited;
    sendAnswers.className = questions.lines().length ? "primary" : "plain";
    say(approves, t(isEdited ? "review.save_approve" : "review.approve"));
  }

  function show(review) {
    if (review.version < seen.get() || review.version === version) return;
    seen.set((version = review.version));
    tellVersion();
    const asked = review.plan.brief?.questions ?? [];
    asking.hidden = !asked.length;
    questions.show(asked);
    editor.show(review);
    fill(brief, understood(review.plan, report.metadata.language, { assumes: false }));
    const words = review.rounds.filter(({ role }) => role === "user");
    fill(said, ...words.map(({ message }) => h("li", { dir: "auto" }, message)));
  }

  const inWords = hasModel ? wording : h("details", h("summary", t("review.in_words")), wording);
  keep(wording, place);
  const columns = h("div.columns", h("div", asking, editing), h("div", brief, inWords, approval));
  return {
    add: ({ payload: { review } }) => review && show(review),
    node: h("section.review", { oninput: () => fill(problem) }, heading, news, columns),
  };
}
