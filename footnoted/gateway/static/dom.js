// Building the page. A string given here becomes text, and never markup.

/** `h("p.note", {title}, "text", node)`. A function is a listener; false and null are left out. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, content);
}

export function fill(node, ...content) {
  node.replaceChildren(...content.flat(Infinity).filter((part) => part || part === 0));
  return node;
}

/** Leaves the same words alone, so that a live region doesn't repeat itself. */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export const button = (label, onclick, kind = "plain") =>
  h(`button.${kind}`, { type: "button", onclick }, label);

/** A button that shows only a sign. One that `isOff` keeps its place, and so the focus. */
export const iconButton = (sign, label, onclick, kind = "remove", isOff = false) =>
  h(
    `button.icon.${kind}`,
    { type: "button", title: label, "aria-label": label, "aria-disabled": isOff && "true", onclick },
    sign,
  );

export const facts = (...items) =>
  h(
    "p.facts",
    items
      .flat()
      .filter(Boolean)
      .map((item) => [h("span", item), " "]),
  );

export const section = (heading, ...content) => h("section", h("h2", heading), content);

/** Like `say`, for content that is more than text. */
export function tell(node, ...content) {
  const fresh = h("div", content);
  if (node.textContent !== fresh.textContent) fill(node, [...fresh.childNodes]);
}

export const notice = (kind, heading, ...content) =>
  h(
    `div.notice.${kind}`,
    h("strong", heading),
    content.map((part) => part && h("div", part)),
  );

export const table = (heads, rows) =>
  h(
    "table",
    h(
      "thead",
      h(
        "tr",
        heads.map((head) => h("th", { scope: "col" }, head)),
      ),
    ),
    h("tbody", rows),
  );

export const row = (head, ...cells) =>
  h(
    "tr",
    h("th", { scope: "row" }, head),
    cells.flat().map((cell) => h("td", cell)),
  );

/** A bar over part of its track, with both ends from 0 to 1. */
export function bar(from, to) {
  const filled = h("i");
  Object.assign(filled.style, { left: `${from * 100}%`, width: `${(to - from) * 100}%` });
  return h("span.track", filled);
}

/** Writes the addresses in a text as people read them, and a file's as its path or name. */
export const readable = (text) =>
  text.replace(/\b(?:https?:\/|file:|upload:\S*?)\/\S+/gi, (url) =>
    url.replace(/^(file:\/\/|upload:[^/]*\/)/i, "").replace(/(?:%[0-9a-f]{2})+/gi, decoded),
  );

/** Bytes that are not UTF-8 stay encoded, and so do characters that could disguise an address. */
function decoded(bytes) {
  try {
    return decodeURI(bytes).replace(/\p{C}/gu, encodeURI);
  } catch {
    return bytes;
  }
}

/** Only an address on the web is linked. */
export const outside = (url, text = readable(url)) =>
  /^https?:\/\//i.test(url)
    ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer", dir: "auto" }, text)
    : h("span", { dir: "auto" }, text);

export const sleep = (seconds) => new Promise((done) => setTimeout(done, seconds * 1000));
