// Errors, waits and warnings in the interface's language. The server gives each as an English
// `message`, and often with a `code` and `values`, whose phrase is `cause.CODE`. English needs a
// phrase only where the message was written for programs.
import { h, readable } from "./dom.js";
import { duration, known, language, size, t } from "./words.js";

const phraseOf = ({ code }) => known(`cause.${code}`) && `cause.${code}`;

/** `kind` names the phrase to use if the code has none. */
function sentence(cause, kind) {
  if (!phraseOf(cause)) return language === "en" ? readable(cause.message) : t(`cause.${kind}`);
  const { field, seconds, subject, bytes } = cause.values ?? {};
  return t(phraseOf(cause), {
    ...cause.values,
    field: known(`field.${field}`) ?? known(field, field),
    time: duration(seconds * 1000),
    size: size(bytes),
    subject: subject && readable(subject),
  });
}

/** A run's trouble. Its message may quote a provider, so it is always kept. */
export const explained = (cause, kind) => [
  sentence(cause, kind),
  language !== "en" && technical(cause.message),
];

/** Text that exists only in English, which other languages fold away. */
export function technical(text) {
  if (language === "en") return h("small.technical", readable(text));
  const words = h("span", { lang: "en" }, readable(text));
  return h("details.technical", h("summary", t("technical")), words);
}

const kindOf = ({ status }) => (known(`cause.http_${status}`) ? `http_${status}` : "http_500");

/** What an action threw. An error with no status is the page's own, and is worded already. */
export const errorSentence = (error) =>
  error.status ? sentence(error, kindOf(error)) : error.message;

export function errorText(error) {
  if (error.status && !phraseOf(error)) return explained(error, kindOf(error));
  return [errorSentence(error), error.values?.detail && technical(error.values.detail)];
}
