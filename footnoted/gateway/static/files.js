// The files of a form. Each is uploaded as soon as it is chosen or dropped.
import { call, get, send } from "./api.js";
import { errorText } from "./causes.js";
import { button, fill, h, iconButton } from "./dom.js";
import { stored } from "./forms.js";
import { size, t } from "./words.js";

const isSending = (file) => !file.source && !file.error;

/** An upload goes on when the view is left or drawn again, so one of these outlives its view. */
export class Files {
  #files = [];
  #draw = () => {};
  #draft;
  #setup;
  #most;
  #chips;

  constructor(name) {
    this.#draft = stored(name, []);
  }

  /** Makes these uploads the form's files, the next time that it is drawn. */
  preset(sources) {
    this.#draft.set(sources.map((source) => ({ source })));
  }

  /** The sources to send. A request never goes without a file that is shown with it. */
  sources() {
    const waiting = this.#files.find(isSending);
    if (waiting) throw new Error(t("files.wait", waiting));
    const refused = this.#files.find((file) => file.error);
    if (refused) throw new Error(t("files.refused", refused));
    return this.#files.map((file) => file.source);
  }

  get isEmpty() {
    return !this.#files.length;
  }

  get count() {
    return this.#files.filter(({ error }) => !error).length;
  }

  drop(dropped) {
    this.#add(dropped);
    this.#chips.scrollIntoView({ block: "center" });
  }

  /** Takes `most` files, and tells the form of each change with an `input` event, like a field. */
  async chooser(setup, signal, label, most) {
    await this.#restore(setup, signal);
    signal.throwIfAborted();
    this.#most = most;
    const limits = setup.uploads;
    const picker = h("input", { type: "file", multiple: most > 1, hidden: true });
    picker.onchange = () => {
      this.#add(picker.files);
      picker.value = ""; // Otherwise the same file could not be chosen again.
    };
    const choose = button(t(most > 1 ? "files.choose" : "files.choose_one"), () => picker.click());
    const chips = this.#list(label, choose);
    const rules = t(most > 1 ? "files.limits" : "files.limit", {
      n: Math.min(most, limits.max_files),
      size: size(limits.max_file_bytes),
      most: limits.max_files,
      total: size(limits.max_total_bytes),
    });
    const orDrop = h("span.quiet", t(most > 1 ? "files.or_drop" : "files.or_drop_one"));
    return h(
      "fieldset.files",
      h("legend", label),
      limits.max_files ? [h("div.buttons", choose, picker, orDrop), chips] : chips,
      h("p.quiet", limits.max_files ? rules : t("cause.uploads_off")),
    );
  }

  #list(label, choose) {
    const chips = (this.#chips = h("ul.chips", { "aria-label": label, "aria-live": "polite" }));
    const drawn = new WeakMap();
    this.#draw = () => {
      for (const file of this.#files) {
        const fresh = chip(file, () => {
          choose.focus();
          this.#remove(file);
        });
        if (drawn.get(file)?.className !== fresh.className) drawn.set(file, fresh);
      }
      const focused = document.activeElement;
      fill(chips, ...this.#files.map((file) => drawn.get(file)));
      if (chips.contains(focused)) focused.focus();
      chips.dispatchEvent(new Event("input", { bubbles: true }));
    };
    this.#draw();
    return chips;
  }

  #changed() {
    const sent = this.#files.filter((file) => file.source);
    this.#draft.set(sent.map(({ source, name }) => ({ source, name })));
    this.#draw();
  }

  async #restore(setup, signal) {
    const kept = this.#draft.get();
    const sending = this.#setup?.owner === setup.owner ? this.#files.filter(isSending) : [];
    [this.#files, this.#setup] = [[...kept, ...sending], setup];
    const { uploads } = kept.length ? await get("/uploads", signal) : {};
    for (const file of kept) {
      const gone = { name: file.name ?? t("files.unnamed"), error: new Error(t("files.gone")) };
      Object.assign(file, uploads.find(({ source }) => source === file.source) ?? gone);
    }
  }

  /** Where there is room for one file, a new one takes its place. */
  #add(chosen) {
    if (this.#most === 1 && chosen.length) this.#files.forEach((file) => this.#remove(file));
    for (const file of [...chosen]) this.#upload(file);
  }

  async #upload(chosen) {
    const file = { name: chosen.name, size: chosen.size };
    const [most, bytes] = [this.#most, this.#setup.uploads.max_file_bytes];
    if (this.count >= most) file.error = new Error(t("files.too_many", { n: most }));
    if (file.size > bytes) file.error = new Error(t("files.too_large", { size: size(bytes) }));
    this.#files.push(file);
    this.#changed();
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
    this.#changed();
  }

  async #remove(file) {
    this.#files = this.#files.filter((other) => other !== file);
    file.isRemoved = true;
    this.#changed();
    // If this fails, the upload still expires by itself.
    if (file.source) await discard(file).catch(() => {});
  }
}

/** An upload that a run has used stays with that run. */
async function discard({ source }) {
  const { runs } = await (await call(`/uploads/${source}`)).json();
  if (!runs.length) await send("DELETE", `/uploads/${source}`);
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

/** The whole window takes files. Text can still be dragged into a box. */
export function dropZone(onDrop, signal) {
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
