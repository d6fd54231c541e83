// The panel with what a cell rests on. The gateway writes a row's cards when one is first opened.
import { get } from "./api.js";
import { offerContext } from "./context.js";
import { fill, h } from "./dom.js";
import { parsed, unlinkFiles } from "./read.js";
import { t } from "./words.js";

export function evidencePanel(id, signal) {
  const card = h("div.card", { "aria-live": "polite" });
  const control = (sign, label, role) =>
    h("button", { type: "button", "aria-label": t(label), ...role }, sign);
  const node = h(
    "dialog.evidence",
    { "aria-label": t("evidence"), tabindex: -1, onevidence: ({ detail }) => show(detail) },
    h(
      "div.bar",
      h("span", t("evidence")),
      control("↑", "evidence.previous", { "data-step": -1 }),
      control("↓", "evidence.next", { "data-step": 1 }),
      control("✕", "evidence.close", { "data-close": true }),
    ),
    card,
  );
  const templateOf = (name) => node.parentElement.querySelector(`[data-card="${name}"]`).content;
  const rowOf = (name) => Number(name.split("-")[1]);
  let [open, asked] = [null, 0];

  async function show(name) {
    const turn = ++asked;
    if (!(open = name)) return;
    if (!templateOf(name).hasChildNodes()) {
      fill(card, h("p.quiet", t("loading")));
      const { html } = await get(`/tasks/${id}/table/rows/${rowOf(name)}/article`, signal);
      if (turn !== asked) return;
      const written = parsed(html);
      card.lang = written.querySelector(".report").lang;
      for (const { dataset, content } of written.querySelectorAll("[data-card^=cell-]"))
        templateOf(dataset.card).replaceChildren(content);
      fill(card, templateOf(name).cloneNode(true));
      if (card.querySelector(".verdict.supported.fact"))
        card.querySelector("mark")?.scrollIntoView({ block: "nearest" });
    }
    unlinkFiles(card);
    offerContext(card, id, signal);
  }

  /** A cell that is open while it is filled in shows what it has now. */
  const renew = (numbers) => open && numbers.includes(rowOf(open)) && show(open);
  return { node, renew };
}
