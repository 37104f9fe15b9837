// Builders for elements. Strings always become text nodes, so users' names are never markup.

export const byId = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function fill(element, children) {
  element.replaceChildren(...children.filter(Boolean));
}

export const notesList = (notes, className = "footnotes") =>
  notes.length ? el("ul", { className }, ...notes.map((note) => el("li", {}, note))) : null;

// A table whose first `names` columns are names and the rest figures.
export function tableOf({ title, header, rows, names = 1 }) {
  const cell = (tag) => (content, i) => el(tag, { className: i < names ? "name" : "" }, content);
  const table = el(
    "table",
    {},
    el("thead", {}, el("tr", {}, ...header.map(cell("th")))),
    el("tbody", {}, ...rows.map((row) => el("tr", {}, ...row.map(cell("td"))))),
  );
  return el("div", { className: "scroll", tabIndex: 0, role: "region", ariaLabel: title }, table);
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function swatch({ colour, dashes, reference, faint, shape }) {
  const width = reference || faint ? 1.2 : 2.2;
  const line = svg("path", {
    d: "M0 5H26",
    stroke: colour,
    "stroke-width": width,
    "stroke-dasharray": dashes.map((length) => length * width).join(" "),
  });
  const sample = shape === "dots" ? svg("circle", { cx: 13, cy: 5, r: 3, fill: colour }) : line;
  return svg("svg", { class: "swatch", viewBox: "0 0 26 10", "aria-hidden": true }, sample);
}
