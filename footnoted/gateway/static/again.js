// Asking a run again.
import { call } from "./api.js";
import { askFiles } from "./ask.js";
import { button } from "./dom.js";
import { actions, stored } from "./forms.js";
import { go } from "./router.js";
import { presetTable, tableFiles } from "./table-form.js";
import { t } from "./words.js";

const isUpload = (source) => source.startsWith("upload:");
const typed = (value) => (value === true ? ["on"] : [value].flat().filter(Boolean));

/** A button that leads to the run's form, filled in as it was, and with the cache turned off. */
export function askAgain({ task_id: id }) {
  const { problem, act } = actions();
  async function again() {
    const request = await (await call(`/tasks/${encodeURIComponent(id)}/request`)).json();
    const [given, isTable] = [request.sources ?? [], "columns" in request];
    (isTable ? tableFiles : askFiles).preset(given.filter(isUpload));
    const fields = {
      ...(isTable ? presetTable(request) : request),
      sources: given.filter((one) => !isUpload(one)),
      fresh: true,
    };
    const draft = Object.fromEntries(Object.entries(fields).map(([k, v]) => [k, typed(v)]));
    stored(isTable ? "table" : "ask").set(draft);
    go(isTable ? "/table" : "/");
  }
  return [button(t("ask.again"), act(again), "link"), problem];
}
