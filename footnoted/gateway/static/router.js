// Moving between views without loading the page again. main.js draws the view of the address.

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  redraw();
}

export const redraw = () => dispatchEvent(new Event("moved"));

// A view that can follow Back or Forward by itself cancels the event "travelled".
addEventListener("popstate", () => {
  if (dispatchEvent(new Event("travelled", { cancelable: true }))) redraw();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href);
});
