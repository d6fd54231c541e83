// A plan that waits for approval, and the form that amends it.
import { send } from "./api.js";
import { button, fill, h, say } from "./dom.js";
import { actions, box, field, keep } from "./forms.js";
import { t } from "./words.js";

export function planReview(id) {
  let version;
  const { problem, act } = actions();
  const [heading, news] = [
    h("h2", { tabindex: -1 }, t("review.title")),
    h("p.quiet", { role: "status" }),
  ];
  const [tasks, said] = [h("ol.proposed"), h("ul.said")];
  const decide = (body) => send("POST", `/tasks/${id}/review`, body, { "If-Match": version });

  async function amend() {
    say(news, t("review.changing"));
    await decide({ action: "feedback", message: form.feedback.value }).finally(tellVersion);
    form.reset();
    heading.focus();
  }

  async function approve() {
    if (form.feedback.value.trim()) throw new Error(t("review.unsent"));
    await decide({ action: "approve" });
    const title = document.querySelector("h1");
    title.tabIndex = -1;
    title.focus(); // the button is about to go
  }

  const tellVersion = () => say(news, t("review.version", { version }));
  const form = h(
    "form.stack",
    { onsubmit: act(amend) },
    said,
    field(t("review.ask"), box({ name: "feedback", rows: 3, placeholder: t("review.example") })),
    h(
      "div.buttons",
      h("button.plain", { type: "submit" }, t("review.amend")),
      button(t("review.approve"), act(approve), "primary"),
    ),
    problem,
  );

  function add({ payload: { review } }) {
    if (!review) return;
    version = review.version;
    tellVersion();
    fill(tasks, review.plan.subtasks.map(proposed));
    fill(
      said,
      review.rounds.map(
        ({ role, message }) => role === "user" && h("li", { dir: "auto" }, message),
      ),
    );
  }

  return {
    add,
    node: h("section.review", heading, news, h("div.columns", tasks, keep(form, `review:${id}`))),
  };
}

function proposed({ name, research_objective: aim, search_queries: queries }) {
  return h(
    "li",
    h("h3", { dir: "auto" }, name),
    aim !== name && h("p", { dir: "auto" }, aim),
    h(
      "ul.queries",
      { "aria-label": t("queries") },
      queries.map((query) => h("li", { dir: "auto" }, query)),
    ),
  );
}
