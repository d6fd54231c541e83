// Offers to ask about the words that are selected in a report, or the claim whose evidence is open.
import { button, h } from "./dom.js";
import { language, t } from "./words.js";

const NOT_THE_TEXT = ".cites, .flag, .contents, figcaption";
const BLOCKS = "p, li, th, td, br, pre, blockquote, h2, h3, h4, h5, h6";
// A finger's tap may clear the selection just before it becomes a click on the offer.
const SETTLE_MILLISECONDS = 200;

function wordsOf(fragment) {
  for (const part of fragment.querySelectorAll(NOT_THE_TEXT)) part.remove();
  for (const block of fragment.querySelectorAll(BLOCKS)) block.after(" ");
  return fragment.textContent.replace(/\s+/g, " ").trim();
}

/** The part of the selection that lies in the report's text, if any does. */
function selectedIn(prose) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(prose)) return null;
  const range = selection.getRangeAt(0).cloneRange();
  if (!prose.contains(range.startContainer)) range.setStart(prose, 0);
  if (!prose.contains(range.endContainer)) range.setEnd(prose, prose.childNodes.length);
  const within = range.commonAncestorContainer;
  const element = within instanceof Element ? within : within.parentElement;
  return element.closest(NOT_THE_TEXT) ? null : range;
}

/** Calls `onAsk` with the passage, without its citations. */
export function offerToAsk(holder, onAsk, signal) {
  function ask(words) {
    holder.querySelector(".evidence[open] [data-close]")?.click();
    getSelection().removeAllRanges();
    onAsk(words);
  }
  // Not everyone can select words with a keyboard, but everyone can open a claim.
  holder.addEventListener("evidence", ({ target }) => {
    const sentence = target.querySelector(".sentence");
    if (!sentence || !target.closest(".report").querySelector(".is-open")) return;
    const offer = button(t("passage.ask"), () => ask(sentence.textContent.trim()), "link");
    sentence.after(h("p.more.about", { lang: language }, offer));
  });
  holder.append(selectionOffer(holder, ask, signal));
}

function selectionOffer(holder, ask, signal) {
  let [words, isDragging, settling] = ["", false];
  const offer = button(t("passage.ask"), accept, "primary");
  offer.classList.add("offer");
  offer.hidden = true;

  function accept() {
    offer.hidden = true;
    ask(words);
  }

  function place() {
    const range = !isDragging && selectedIn(holder.querySelector(".prose"));
    words = range ? wordsOf(range.cloneContents()) : "";
    offer.hidden = !words;
    if (!words) return;
    const [end, frame] = [[...range.getClientRects()].at(-1), holder.getBoundingClientRect()];
    const left = Math.min(end.right, frame.right) - frame.left - offer.offsetWidth;
    offer.style.setProperty("--left", `${Math.max(left, end.left - frame.left, 0)}px`);
    offer.style.setProperty("--top", `${range.getBoundingClientRect().bottom - frame.top}px`);
  }

  function settle() {
    clearTimeout(settling);
    settling = setTimeout(place, SETTLE_MILLISECONDS);
  }

  const on = (name, listener) => addEventListener(name, listener, { signal });
  document.addEventListener("selectionchange", settle, { signal });
  on("resize", settle);
  on("mousedown", (event) => {
    if (event.target === offer) return event.preventDefault(); // which would clear the selection
    isDragging = offer.hidden = true;
  });
  for (const end of ["mouseup", "dragend", "contextmenu"]) {
    on(end, () => {
      isDragging = false;
      settle();
    });
  }
  on("keydown", (event) => {
    if (offer.hidden) return;
    if (event.key === "Escape") getSelection().removeAllRanges();
    if (event.key !== "Tab" || event.shiftKey) return;
    if (event.target === offer) return getSelection().removeAllRanges();
    event.preventDefault();
    offer.focus();
  });
  return offer;
}
