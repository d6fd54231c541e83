// Opens the evidence behind a claim or a citation. It listens on the document, so it also serves
// a report that is put into the page later.
(() => {
  "use strict";

  const openPanel = () => document.querySelector(".report .evidence[open]");
  const stops = (report) => [
    ...report.querySelectorAll(".claim > [role=button], :is(h1, .prose) a[data-opens]"),
  ];
  const current = (report) => {
    const opener = report.querySelector(".is-open");
    return opener?.querySelector("[role=button]") ?? opener;
  };

  function select(report, name) {
    for (const opener of report.querySelectorAll("[data-opens]")) {
      opener.classList.toggle("is-open", opener.dataset.opens === name);
    }
    const news = new CustomEvent("evidence", { bubbles: true, detail: name }); // for the web page
    report.querySelector(".evidence").dispatchEvent(news);
  }

  function show(opener, source) {
    const report = opener.closest(".report");
    const panel = report.querySelector(".evidence");
    const card = panel.querySelector(".card");
    const name = opener.dataset.opens;
    card.replaceChildren(report.querySelector(`[data-card="${name}"]`).content.cloneNode(true));
    select(report, name);
    const place = stops(report).indexOf(current(report));
    for (const button of panel.querySelectorAll("[data-step]")) {
      button.hidden = place < 0;
      button.ariaDisabled = !stops(report)[place + Number(button.dataset.step)];
    }
    if (!panel.open) panel.show();
    opener.scrollIntoView({ block: "nearest" });
    panel.scrollTop = 0;
    // A supported fact has nothing to show but its quote. Any other verdict stays in view.
    const isPlain = opener.matches(":not(.claim), .supported[data-kind=fact]");
    const quote =
      card.querySelector(`[data-source="${source}"] mark`) ??
      (isPlain ? card.querySelector("mark") : null);
    quote?.scrollIntoView({ block: "nearest" });
    return panel;
  }

  function step(report, by) {
    const all = stops(report);
    const next = all[all.indexOf(current(report)) + by];
    if (next) show(next.closest("[data-opens]"));
  }

  function close(panel) {
    const report = panel.closest(".report");
    const opener = current(report);
    panel.close();
    select(report, null);
    opener?.focus({ preventScroll: true });
  }

  // A change of the address would make the web page draw the report again.
  function jump(event, link) {
    event.preventDefault();
    const heading = document.getElementById(link.hash.slice(1));
    heading.scrollIntoView();
    heading.focus({ preventScroll: true });
  }

  let selected = "";
  document.addEventListener("pointerdown", () => (selected = String(getSelection())));

  document.addEventListener("click", (event) => {
    const entry = event.target.closest(".report .contents a");
    if (entry) return jump(event, entry);
    const hit =
      event.target.closest(".report :is([data-opens], [data-step], [data-close])") ??
      event.target.closest(".report .prose :is(td, th)")?.querySelector(".claim");
    if (!hit) return;
    if ("close" in hit.dataset) return close(hit.closest(".evidence"));
    if (hit.dataset.step) return step(hit.closest(".report"), Number(hit.dataset.step));
    // A drag that selects words ends in a click too. Words that were selected before do not count.
    const words = String(getSelection());
    if (words && words !== selected && getSelection().containsNode(hit, true)) return;
    event.preventDefault();
    show(hit, event.target.dataset.source).focus({ preventScroll: true });
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && openPanel()) {
      close(openPanel());
    } else if (["Enter", " "].includes(event.key) && event.target.matches(".claim > [role=button]")) {
      event.preventDefault();
      show(event.target.parentElement).focus({ preventScroll: true });
    }
  });
})();
