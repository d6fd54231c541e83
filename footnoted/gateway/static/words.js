// The interface's language, and figures and dates as that language writes them.
import en from "./en.js";
import zh from "./zh.js";

const BOOKS = { en, zh };

export let language = [localStorage.language, ...navigator.languages, "en"]
  .map((tag) => tag?.split("-")[0])
  .find((code) => code in BOOKS);

export const otherLanguage = () => (language === "en" ? "zh" : "en");

export function switchLanguage() {
  language = localStorage.language = otherLanguage();
}

/** A phrase with its `{places}` filled. A pair of phrases is for `n` of one, and of more. */
export function t(name, values = {}) {
  const entry = BOOKS[language][name] ?? name;
  const phrase = Array.isArray(entry) ? entry[values.n === 1 ? 0 : 1] : entry;
  return phrase.replace(/\{(\w+)\}/g, (_, key) => values[key]?.toLocaleString(language) ?? "");
}

/** For names that the server may add to. */
export const known = (name, otherwise) => BOOKS[language][name] ?? otherwise;

export const list = (items) => new Intl.ListFormat(language).format(items);

export const languageName = (code) =>
  new Intl.DisplayNames(language, { type: "language" }).of(code);

export const moment = (time) =>
  new Date(time).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });

export const day = (time, locale) =>
  new Date(time).toLocaleDateString(locale, { dateStyle: "medium" });

export const dollars = (cost) =>
  cost == null ? t("cost.unknown") : `$${cost.toFixed(cost && cost < 0.1 ? 4 : 2)}`;

export function size(bytes) {
  const [unit, scale] = bytes >= 1e6 ? ["MB", 1e6] : ["kB", 1e3];
  return `${Math.ceil((bytes / scale) * 10) / 10} ${unit}`;
}

export function duration(milliseconds) {
  const seconds = Math.max(milliseconds, 0) / 1000;
  if (seconds < 60) return t("time.s", { s: seconds.toFixed(seconds < 10 ? 1 : 0) });
  const [h, m, s] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return t(h ? "time.h" : "time.m", { h, m, s });
}
