// The input form: what it holds, and how it shows a table that the server has read.
import { post } from "./api.js";
import { byId, el, fill, tableOf } from "./dom.js";

export const form = byId("input");
export const mode = () => form.elements.mode.value;

const roles = [...form.querySelectorAll("[data-role]")];
const ticked = (id) => [...byId(id).querySelectorAll(":checked")].map((box) => box.value);
let columns = null;

function setOptions(select, empty, values, wanted = select.value) {
  fill(select, [new Option(empty, ""), ...values.map((value) => new Option(value, value))]);
  select.value = values.includes(wanted) ? wanted : "";
}

function setBoxes(id, values, wanted) {
  const box = (value) => el("input", { type: "checkbox", value, checked: wanted.includes(value) });
  fill(byId(id), values.map((value) => el("label", { className: "check" }, box(value), value)));
}

export function showMode() {
  for (const part of form.querySelectorAll("[data-modes]")) {
    const waiting = "needsTable" in part.dataset && !columns;
    part.hidden = waiting || !part.dataset.modes.split(" ").includes(mode());
  }
  const scores = mode() === "lists" ? [] : ticked("score-columns");
  const mixed = byId("direction").querySelector("[value=mixed]");
  mixed.hidden = mixed.disabled = scores.length < 2;
  if (mixed.hidden && mixed.selected) byId("direction").value = "higher";
  byId("lower-field").hidden = !mixed.selected;
  const listed = [...byId("lower-columns").querySelectorAll("input")].map((box) => box.value);
  if (String(listed) !== String(scores)) setBoxes("lower-columns", scores, ticked("lower-columns"));
}

// Show a data set, or none. The pickers keep their choices while the columns stay the same.
export function showDataset(dataset) {
  byId("preview-box").hidden = !dataset;
  if (!dataset) return;
  const { preview, chosen } = dataset;
  fill(byId("preview"), [tableOf({ title: "First rows", ...preview, names: Infinity })]);
  if (JSON.stringify(dataset.columns) === JSON.stringify(columns)) return;
  columns = dataset.columns;
  setOptions(byId("label"), "Choose a column", columns, chosen.label);
  setBoxes("score-columns", columns, chosen.scores);
  const [list, first] = [byId("score-columns"), byId("score-columns").querySelector(":checked")];
  for (const select of roles) setOptions(select, "None", columns, "");
  byId("classes").value = "";
  showLabels([]);
  showMode();
  if (first) list.scrollTop += first.getBoundingClientRect().top - list.getBoundingClientRect().top - 30;
}

export function startAfresh() {
  columns = null;
  byId("direction").value = "higher";
  byId("sheet").value = byId("header").value = "";
  showLabels([]);
  showDataset(null);
  showMode();
}

// Offer the labels. `taken` is the one that the library took as positive without being told.
export function showLabels(labels, taken) {
  const unnamed = labels.length > 2 ? "Each class" : labels.length ? "Choose" : "Automatic";
  setOptions(byId("positive"), taken === undefined ? unnamed : `${taken} (auto)`, labels);
}

// Send the input, or return null if there is none yet.
export function sendInput(file) {
  if (mode() === "lists") {
    return post("lists", { labels: byId("labels").value, scores: byId("scores").value });
  }
  const header = byId("header").value;
  if (mode() === "paste") {
    const text = byId("pasted").value;
    return text.trim() ? post("data", new Blob([text]), { name: "pasted.tsv", header }) : null;
  }
  const most = Number(byId("file").dataset.most);
  if (file?.size > most) {
    throw new Error(`That is more than the limit of ${most / 2 ** 20} MB. Use “rocsolid report FILE” for it.`);
  }
  const reading = { header, sheet: byId("sheet").value };
  if (typeof file === "string") return post("data", new Blob(), { file, ...reading });
  return file && post("data", file, { name: file.name, ...reading });
}

export function request() {
  const direction = byId("direction").value;
  const common = {
    positive: byId("positive").value || null,
    lower: direction === "mixed" ? ticked("lower-columns") : direction === "lower",
    drop_missing: byId("drop-missing").checked,
  };
  if (mode() === "lists") return { ...common, label: "label", scores: ["score"] };
  return {
    ...common,
    label: byId("label").value || null,
    scores: ticked("score-columns"),
    ...Object.fromEntries(roles.map((select) => [select.id, select.value || null])),
    classes: byId("classes").value.split(",").map((name) => name.trim()).filter(Boolean),
  };
}

// Show the columns that the library took where none was picked.
export function showTaken({ label, scores }) {
  byId("label").value = label;
  for (const box of byId("score-columns").querySelectorAll("input")) {
    box.checked = scores.includes(box.value);
  }
  showMode();
}
