// What changed between two runs. The server's article gives the sources and the evidence panel.
import { get } from "./api.js";
import { technical } from "./causes.js";
import { SHAPE, countsOf, news, noNews } from "./diff-counts.js";
import { facts, fill, h, notice, outside, readable, section } from "./dom.js";
import { runPath, watchPath } from "./watch-parts.js";
import { known, language, list, moment, t } from "./words.js";

const SIGNS = { changed: "≠", new: "+", unsupported: "−" };
const ASIDES = ["left_out", "already_stated", "not_compared"];

export async function drawDiff(article, report, signal) {
  const { diff, check } = report.metadata;
  const quote = quoting(article, diff);
  const [header, prose] = [article.querySelector("header"), article.querySelector(".prose")];
  article.classList.add("diff");
  for (const part of [header, prose]) Object.assign(part, { lang: language, dir: "ltr" });
  fill(header, await head(report, signal));
  const claims = (kind) => diff.changes.filter((one) => one.kind === kind);
  const passage = (one) => h("li.change.new", quote(one));
  fill(
    prose,
    verdict(diff, check),
    caution(report),
    Object.keys(SIGNS).map((kind) => part(kind, claims(kind).map((one) => change(one, quote)))),
    part("passages", diff.passages.map(passage)),
    part("shape", SHAPE.filter((name) => diff[name].length).map((name) => shape(name, diff[name]))),
    part("sources", diff.sources.map(source)),
    asides(diff),
  );
}

async function head({ query, updated_at: time, metadata: { diff, check } }, signal) {
  const ofKey = ({ key }) =>
    get(`/tasks/${encodeURIComponent(key)}`, signal).catch((error) => {
      if (error.status !== 404) throw error;
    });
  const isOne = diff.old.key === diff.new.key;
  const [earlier, later] = await Promise.all([!isOne && ofKey(diff.old), ofKey(diff.new)]);
  const link = (side, { key, id }, run) =>
    run
      ? h("a", { href: runPath(key) }, t(`diff.run.${side}`, { name: moment(run.created_at) }))
      : t(`diff.run.${side}`, { name: t("diff.deleted", { id }) });
  const questions = new Set([earlier?.query, later?.query].filter(Boolean));
  return [
    h("h1", check ? t("diff.check", { time: moment(time) }) : t("diff.title")),
    [...(questions.size ? questions : [query])].map((one) => h("p.question", { dir: "auto" }, one)),
    facts(
      !isOne && link("old", diff.old, earlier),
      link(isOne ? "only" : "new", diff.new, later),
      check && h("a", { href: watchPath(check.watch) }, t("diff.watch")),
    ),
  ];
}

function verdict(diff, check) {
  const counts = countsOf(diff);
  const nothing = counts.not_compared ? "diff.nothing_found" : "diff.nothing";
  const headline = news(counts) || t(check?.outcome === "first" ? "diff.first" : nothing);
  const hasQuotes = diff.changes.length + diff.passages.length > 0;
  return h(
    "div.tally",
    h("p.headline", headline),
    facts(noNews(counts), hasQuotes && t("diff.hint")),
  );
}

function caution({ task_id: id, metadata: { diff, outcome } }) {
  const why = h("a", { href: `${runPath(id)}/understand` }, t("outcome.why"));
  const text = diff.without_model > 0 && t("diff.without_model");
  if (outcome !== "complete") return notice("doubt", t("diff.partial"), text, why);
  return text && h("p.quiet", text);
}

const part = (name, items) => items.length > 0 && section(t(`diff.${name}`), h("ul.listed", items));

/** Gives the function that draws a quote, as a link that opens its card in the panel. */
function quoting(article, diff) {
  const sides = diff.changes.flatMap((one) => [one.old, one.new]);
  const inOrder = [...sides.flatMap((side) => side?.quotes ?? []), ...diff.passages];
  const names = new Map(inOrder.map((quote, place) => [quote, `quote-${place}`]));
  const templates = [...article.querySelectorAll("template")];
  const cards = new Map(templates.map((card) => [card.dataset.card, card.content]));
  return (quote) => {
    const name = names.get(quote);
    // The card has the quote without its Markdown, and a table's row as cells.
    const marks = [...(cards.get(name)?.querySelectorAll("mark") ?? [])];
    const words = marks.map((mark, at) => [at > 0 && " · ", [...mark.cloneNode(true).childNodes]]);
    const opener = { href: `#source-${quote.citation}`, "data-opens": name };
    const title = `[${quote.citation}] ${quote.title || readable(quote.url)}`;
    return h(
      "figure.quoted",
      h("blockquote", { dir: "auto" }, h("a", opener, words.length ? words : quote.text)),
      h("figcaption", facts(h("bdi", title), quote.page && t("diff.page", { page: quote.page }))),
    );
  };
}

function change({ kind, old, new: now, row, column, cause, reason }, quote) {
  // A claim in a report's own words says more than a sentence of a source.
  const told = (cause === "new_source_only" ? old : now) ?? old;
  const isPair = kind === "changed" && old && now;
  const side = (name, { value, quotes }) =>
    h(
      `div.${name}`,
      h("p.when", t(`diff.${name}`)),
      value && h("p.value", { dir: "auto" }, value),
      quotes.map(quote),
    );
  return h(
    `li.change.${kind}`,
    h("span.sign", { "aria-hidden": "true" }, SIGNS[kind]),
    h("p.subject", { dir: "auto" }, isPair && column ? `${row} — ${column}` : told.claim),
    isPair ? h("div.pair", side("was", old), side("now", now)) : told.quotes.map(quote),
    cause && h("p.quiet", known(`diff.why.${cause}`, reason)),
  );
}

const shape = (name, names) =>
  h("li", h("b", t(`diff.${name}`)), " ", h("span", { dir: "auto" }, list(names)));

const source = ({ kind, url, title, cause, detail, reason }) =>
  h(
    "li",
    cause !== "not_seen" && h(`b.tag.${kind}`, t(`diff.source.${kind}`)),
    " ",
    outside(url, title || undefined),
    h("div.quiet", known(`diff.why.${cause}`, reason), " ", detail && technical(detail)),
  );

function asides(diff) {
  const aside = ({ claim, cause }) =>
    h("li", h("span", { dir: "auto" }, claim), cause && h("div.quiet", t(`diff.why.${cause}`)));
  const groups = [
    ...ASIDES.map((name) => [name, diff[name].map(aside)]),
    ["unseen", diff.unseen.map(source)],
  ].filter(([, items]) => items.length);
  const group = ([name, items]) =>
    h("details", h("summary", t(`diff.${name}`, { n: items.length })), h("ul", items));
  return groups.length > 0 && h("section.asides", h("h2", t("diff.asides")), groups.map(group));
}
