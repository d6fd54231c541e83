// The profile: preferences, and the history of questions.
import { get, send, storedKey } from "./api.js";
import { instructionsField } from "./brief.js";
import { button, facts, fill, h, say } from "./dom.js";
import { STYLES, actions, confirmed, field, keep, languages, named, select } from "./forms.js";
import { forgetKey } from "./key.js";
import { presetName } from "./presets.js";
import { go } from "./router.js";
import { moment, t } from "./words.js";

export async function profileView(signal) {
  const paths = ["/setup", "/presets", "/profile", "/profile/history?limit=100"];
  const answers = await Promise.all(paths.map((path) => get(path, signal)));
  const [setup, { presets }, profile, { questions }] = answers;
  const title = t("profile.title");
  const form = preferences(setup, presets, profile);
  const parts = [form, history(questions), storedKey() && key(setup.owner)];
  return { title, content: h("div.column", h("h1", title), h("p.lede", t("profile.text")), parts) };
}

function preferences(setup, presets, profile) {
  const { problem, act } = actions();
  const [fields, saved] = [
    h("div.grid", controls(presets, profile)),
    h("p.uses", { role: "status" }),
  ];
  async function save() {
    const limit = { field: t("profile.instructions"), max_length: setup.max_instruction_characters };
    if ([...form.instructions.value.trim()].length > limit.max_length)
      throw new Error(t("cause.string_too_long", limit));
    const stored = await (
      await send("PATCH", "/profile", Object.fromEntries(new FormData(form)))
    ).json();
    form.reset();
    fill(fields, controls(presets, stored)); // as the server has read them
    say(saved, t("profile.saved"));
  }
  const form = h(
    "form.stack",
    { onsubmit: act(save), oninput: () => say(saved, "") },
    fields,
    h("div.send", saved, h("button.primary", { type: "submit" }, t("profile.save"))),
    problem,
  );
  return keep(form, "profile");
}

function controls(presets, profile) {
  // A preset whose file has gone stays in the list, so that saving does not change it unseen.
  const depths = new Set([...presets.map(({ name }) => name), profile.research_strategy ?? "quick"]);
  const choice = (label, name, unset, options) =>
    field(t(label), select(name, [["", t(unset)], ...options], profile[name] ?? ""));
  const domains = (name) =>
    field(
      t(name),
      h(
        "textarea",
        { name, rows: 3, spellcheck: "false", autocapitalize: "off" },
        profile[name].join("\n"),
      ),
      t(`${name}.hint`),
    );
  return [
    h(
      "div.thirds",
      choice("style", "style", "option.usual", named("style", STYLES)),
      choice(
        "depth",
        "research_strategy",
        "option.usual",
        [...depths].map((name) => [name, presetName(name)]),
      ),
      choice("language", "language", "language.unset", languages(profile.language)),
    ),
    h(
      "div.whole",
      instructionsField(t("profile.instructions"), profile.instructions, t("profile.standing")),
    ),
    domains("preferred_domains"),
    domains("excluded_domains"),
  ];
}

function history(questions) {
  const { problem, act } = actions();
  const item = ({ task_id: id, query, asked_at: at }) =>
    h("li", h("a", { href: `/runs/${encodeURIComponent(id)}`, dir: "auto" }, query), facts(moment(at)));
  const items = h("ol.runs", questions.map(item));
  const note = h(
    "p.quiet",
    { role: "status", tabindex: -1 },
    !questions.length && t("history.none"),
  );
  const clear = button(
    t("history.clear"),
    act(async () => {
      if (!(await confirmed(t("history.sure"), t("history.clear")))) return;
      await send("DELETE", "/profile/history");
      fill(items);
      say(note, t("history.cleared"));
      note.focus();
      clear.remove();
    }),
    "link",
  );
  return h(
    "section.past",
    h("header", h("h2", t("history")), questions.length > 0 && clear),
    problem,
    note,
    items,
  );
}

function key(owner) {
  function leave() {
    forgetKey();
    sessionStorage.clear(); // drafts are that owner's too
    go("/");
  }
  return h(
    "section.past",
    h("header", h("h2", t("key.owner", { owner })), button(t("key.forget"), leave, "link")),
  );
}
