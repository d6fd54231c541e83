// The files of the ask form. Each is uploaded as soon as it is chosen or dropped.
import { call, get, send } from "./api.js";
import { errorText } from "./causes.js";
import { button, fill, h, iconButton } from "./dom.js";
import { stored } from "./forms.js";
import { size, t } from "./words.js";

const draft = stored("files", []);
// An upload goes on when the view is left or drawn again, so these outlive the view.
let [files, owner, draw] = [[], null, () => {}];

const isSending = (file) => !file.source && !file.error;

function changed() {
  draft.set(files.filter((file) => file.source).map(({ source, name }) => ({ source, name })));
  draw();
}

/** Makes these uploads the form's files, the next time that it is drawn. */
export const presetFiles = (sources) => draft.set(sources.map((source) => ({ source })));

/** The sources to send. A question never goes without a file that is shown with it. */
export function fileSources() {
  const waiting = files.find(isSending);
  if (waiting) throw new Error(t("files.wait", waiting));
  const refused = files.find((file) => file.error);
  if (refused) throw new Error(t("files.refused", refused));
  return files.map((file) => file.source);
}

export const hasFiles = () => files.length > 0;

export const fileCount = () => files.filter(({ error }) => !error).length;

async function restore(setup, signal) {
  const kept = draft.get();
  files = [...kept, ...(owner === setup.owner ? files.filter(isSending) : [])];
  owner = setup.owner;
  const { uploads } = kept.length ? await get("/uploads", signal) : {};
  for (const file of kept) {
    const gone = { name: file.name ?? t("files.unnamed"), error: new Error(t("files.gone")) };
    Object.assign(file, uploads.find(({ source }) => source === file.source) ?? gone);
  }
}

async function upload(chosen, setup) {
  const file = { name: chosen.name, size: chosen.size };
  const [most, bytes] = [setup.max_sources, setup.uploads.max_file_bytes];
  if (fileCount() >= most) file.error = new Error(t("files.too_many", { n: most }));
  if (file.size > bytes) file.error = new Error(t("files.too_large", { size: size(bytes) }));
  files.push(file);
  changed();
  if (file.error) return;
  try {
    // A folder can be dropped too, and would look like a gateway that does not answer.
    const data = await chosen.arrayBuffer().catch(() => {
      throw new Error(t("files.unopened"));
    });
    const form = new FormData();
    form.append("file", new Blob([data]), chosen.name);
    Object.assign(file, await (await send("POST", "/uploads", form)).json());
    if (file.isRemoved) await discard(file);
  } catch (error) {
    file.error = error;
  }
  changed();
}

/** An upload that a run has used stays with that run. */
async function discard({ source }) {
  const { runs } = await (await call(`/uploads/${source}`)).json();
  if (!runs.length) await send("DELETE", `/uploads/${source}`);
}

async function remove(file) {
  files = files.filter((other) => other !== file);
  file.isRemoved = true;
  changed();
  // If this fails, the upload still expires by itself.
  if (file.source) await discard(file).catch(() => {});
}

function chip(file, onRemove) {
  const state = file.error ? "refused" : isSending(file) ? "sending" : "ready";
  const said = file.error ? errorText(file.error) : t(`files.${state}`, { size: size(file.size) });
  return h(
    `li.${state}`,
    h("div", h("b", { dir: "auto" }, file.name), " ", h("div.state", said)),
    iconButton("✕", t("remove.named", file), onRemove),
  );
}

/** Tells the form of each change with an `input` event, as a field does. */
export async function fileChooser(setup, signal) {
  await restore(setup, signal);
  signal.throwIfAborted();
  const limits = setup.uploads;
  const add = (chosen) => [...chosen].forEach((file) => upload(file, setup));
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  picker.onchange = () => {
    add(picker.files);
    picker.value = ""; // Otherwise the same file could not be chosen again.
  };
  const choose = button(t("files.choose"), () => picker.click());
  const chips = h("ul.chips", { "aria-label": t("field.files"), "aria-live": "polite" });
  const drawn = new WeakMap();
  draw = () => {
    for (const file of files) {
      const fresh = chip(file, () => {
        choose.focus();
        remove(file);
      });
      if (drawn.get(file)?.className !== fresh.className) drawn.set(file, fresh);
    }
    const focused = document.activeElement;
    fill(chips, ...files.map((file) => drawn.get(file)));
    if (chips.contains(focused)) focused.focus();
    chips.dispatchEvent(new Event("input", { bubbles: true }));
  };
  draw();
  const rules = t("files.limits", {
    n: Math.min(setup.max_sources, limits.max_files),
    size: size(limits.max_file_bytes),
    most: limits.max_files,
    total: size(limits.max_total_bytes),
  });
  const chooser = h(
    "fieldset.files",
    h("legend", t("field.files")),
    limits.max_files
      ? [h("div.buttons", choose, picker, h("span.quiet", t("files.or_drop"))), chips]
      : chips,
    h("p.quiet", limits.max_files ? rules : t("cause.uploads_off")),
  );
  function onDrop(dropped) {
    chooser.closest("details").open = true;
    add(dropped);
    chips.scrollIntoView({ block: "center" });
  }
  return [chooser, dropZone(onDrop, signal)];
}

/** The whole window takes files. Text can still be dragged into a box. */
function dropZone(onDrop, signal) {
  const veil = h("div.veil", { hidden: true }, h("p", t("files.drop")));
  const on = (target, name, listener) =>
    target.addEventListener(
      name,
      (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        veil.hidden = ["dragleave", "drop"].includes(name);
        listener?.(event.dataTransfer.files);
      },
      { signal },
    );
  on(document, "dragenter");
  on(document, "dragover");
  on(veil, "dragleave");
  on(document, "drop", onDrop);
  return veil;
}
