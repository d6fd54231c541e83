// A source that a run skipped. Its reason comes in English, and the gateway may have a translation.
import { call } from "./api.js";
import { technical } from "./causes.js";
import { h, outside } from "./dom.js";
import { language, t } from "./words.js";

/** Gives the function that makes the list item for one of the run's skipped sources. */
export function skippedSources(id, signal) {
  let worded = Promise.resolve({});

  /** One answer has every reason so far, so the gateway is asked only for one that is new. */
  async function withReason(earlier, reason) {
    const known = await earlier;
    if (reason in known) return known;
    const { reasons } = await call(`/tasks/${id}/skip-reasons?language=${language}`, { signal })
      .then((response) => response.json())
      .catch(() => ({})); // The English is shown already.
    return { ...known, [reason]: reason, ...reasons };
  }

  return ({ url, reason }) => {
    const why = technical(reason);
    if (language !== "en") {
      worded = withReason(worded, reason);
      worded.then(({ [reason]: said }) => said !== reason && why.replaceWith(h("small", `（${said}）`)));
    }
    return h("li.skipped", outside(url), " ", h("small", t("skipped.one")), " ", why);
  };
}
