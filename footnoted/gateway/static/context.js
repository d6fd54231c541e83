// More of the stored source on each side of a quote, up to the whole of it.
import { call } from "./api.js";
import { button, fill, h } from "./dom.js";
import { actions } from "./forms.js";
import { t } from "./words.js";

const AROUND = [1500, 10_000, 100_000]; // characters each side; the last is the gateway's limit
// A line break inside a paragraph, as in render/excerpts.py.
const WRAP = /(?<=[^\n|])\n(?![\n|#>]|\s*(?:[-*•]|\d+[.)]) )/g;
const LINK = /!?\[([^[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*\)/g;
const words = (markdown) => markdown.replace(LINK, "$1");

export function offerContext(panel, id, signal) {
  for (const excerpt of panel.querySelectorAll(".excerpt:not([data-passage=''])")) {
    const { problem, act } = actions();
    const steps = [...AROUND];
    const more = button(t("context.more"), act(widen), "link");
    excerpt.append(h("p.more", { lang: document.documentElement.lang }, more), problem);

    async function widen() {
      const path = `/tasks/${id}/passages/${excerpt.dataset.passage}?around=${steps[0]}`;
      const whole = show(excerpt, await (await call(path, { signal })).json(), steps.shift());
      if (whole || !steps.length) more.replaceWith(t(whole ? "context.whole" : "context.limit"));
    }
  }
}

/** True if that is all of the source. */
function show(excerpt, { before, text, after, start, end, length }, around) {
  const quote = excerpt.querySelector("blockquote");
  const letters = [...text.replace(WRAP, " ")]; // the server counts code points
  const [from, to] = excerpt.dataset.span.split("-").map(Number);
  const [cutBefore, cutAfter] = [start > around, length - end > around];
  const mark = h("mark", { tabindex: -1 }, words(letters.slice(from, to).join("")));
  fill(
    quote,
    words(cutBefore ? before.replace(/^\S{0,20}\s*/, "… ") : before).replace(WRAP, " "),
    words(letters.slice(0, from).join("")),
    mark,
    words(letters.slice(to).join("")),
    words(cutAfter ? after.replace(/\s\S{0,20}$|$/, " …") : after).replace(WRAP, " "),
  );
  mark.focus({ preventScroll: true });
  mark.scrollIntoView({ block: "center" });
  return !cutBefore && !cutAfter;
}
