// The calculator: sends the input, and gives the results a source that asks the server.
import { get, post, release, send } from "./api.js";
import { byId, el, fill } from "./dom.js";
import * as input from "./form.js";
import { Results } from "./results.js";

const TYPING_MS = 400;
const SETTING = ["cost_fp", "cost_fn", "prevalence"];

const results = new Results();
// A File, or the key of the one that the server was started with.
let file = new URLSearchParams(location.hash.slice(1)).get("file");
let dataset = null;
let analysis = null;
let changed = true;
let rule = "youden";
let running = false;
let wanted = false;
let timer;

const setting = () => Object.fromEntries(SETTING.map((name) => [name, byId(name).value]));

function chosenRule() {
  const select = byId("rule");
  if (!select.value) select.value = "youden";
  showBound();
  const bound = byId("bound").value.replace(/^(-?0),/, "$1.");
  return select.value.replace(/^=/, "") + bound;
}

function showBound() {
  byId("bound").disabled = !byId("rule").selectedOptions[0].dataset.bound;
  if (byId("bound").disabled) byId("bound").value = "";
}

function sourceOf({ id, overview, drawing: first }) {
  const ask = (what, query) => get(`analyses/${id}/${what}`, { ...setting(), ...query });
  return {
    overview,
    canDraw: () => true,
    drawing: (curve) => (first.curves.some((c) => c.index === curve) ? first : ask("drawing", { curve })),
    size: (curve) => results.drawing.curves.find((c) => c.index === curve).n_points,
    place: (_curve, row) => row,
    points: async (curve, start, count) => (await ask("points", { curve, start, count })).points,
    choose: (curve) => ask("choice", { curve, rule: chosenRule() }),
    // No score is the threshold that calls nothing, but this rule picks it.
    describe: (curve, { row, text }) => ask("choice", { curve, rule: row ? text.threshold : "alerts<=0" }),
    settled(choice) {
      rule = choice.rule;
      for (const name of ["python", "shell"]) byId(name).textContent = choice.commands[name];
    },
  };
}

async function readInput() {
  const previous = dataset;
  changed = false;
  dataset = null;
  try {
    dataset = await input.sendInput(file);
  } finally {
    if (previous) release(`data/${previous.id}`);
    input.showDataset(dataset);
  }
  if (dataset && input.mode() === "file") byId("file-name").textContent = dataset.name;
}

async function analyse() {
  const request = { data: dataset.id, ...input.request() };
  try {
    return await post("analyses", request);
  } catch (error) {
    if (error.status !== 400 || !request.label) throw error;
    const found = await get(`data/${dataset.id}/labels`, { column: request.label }).catch(() => null);
    if (wanted) throw error;
    input.showLabels(found?.labels ?? []);
    // A positive class chosen for earlier labels no longer applies.
    if (request.positive && !byId("positive").value) return analyse();
    throw error;
  }
}

async function calculateOnce() {
  if (changed || !dataset) await readInput();
  if (!dataset) {
    byId("results").hidden = true;
    return;
  }
  const next = await analyse().catch(async (error) => {
    if (error.status !== 404) throw error;
    await readInput();
    return analyse();
  });
  if (analysis) release(`analyses/${analysis.id}`);
  analysis = next;
  if (!wanted) {
    input.showTaken(next.chosen);
    input.showLabels(next.labels, byId("positive").value ? undefined : next.labels[0]);
  }
  await results.show(sourceOf(next));
}

// One calculation at a time, and then one more if the input changed meanwhile.
async function calculate() {
  clearTimeout(timer);
  wanted = true;
  if (running) return;
  running = true;
  document.body.dataset.state = "busy";
  let problem;
  while (wanted) {
    wanted = false;
    problem = await calculateOnce().catch((error) => error);
  }
  running = false;
  byId("input-error").textContent = problem?.message ?? "";
  if (/“(Sheet|First row|Classes)/.test(problem?.message)) byId("more").open = true;
  byId("results").inert = Boolean(problem);
  for (const card of document.querySelectorAll(".after")) card.inert = Boolean(problem);
  document.body.dataset.state = problem ? "failed" : "ready";
}

function useInput(mode) {
  input.form.elements.mode.value = mode;
  input.startAfresh();
  changed = true;
  calculate();
}

function useFile(chosen) {
  file = chosen;
  byId("file-name").textContent = file.name;
  useInput("file");
}

function usePreset() {
  const preset = presets.find(({ name }) => name === byId("preset").value);
  for (const name of ["labels", "scores"]) byId(name).value = preset[name];
  byId("rule").value = "youden";
}

async function download(suffix) {
  const kind = byId("figure-kind").value;
  const paths = { html: "report.html", csv: `tables/${byId("table-name").value}.csv` };
  const path = paths[suffix] ?? `figures/${kind}.${suffix}`;
  const query = { ...setting(), rule, log_fpr: kind === "roc" && byId("log-fpr").checked };
  const href = URL.createObjectURL(await (await send(`analyses/${analysis.id}/${path}`, query)).blob());
  el("a", { href, download: path.split("/").at(-1) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  calculate();
});
input.form.addEventListener("input", ({ target }) => {
  if (target.tagName !== "TEXTAREA") return;
  if (target.id !== "pasted") byId("preset").value = "";
  changed = true;
  clearTimeout(timer);
  timer = setTimeout(calculate, TYPING_MS);
});
input.form.addEventListener("change", ({ target }) => {
  if (target.tagName === "TEXTAREA") return;
  if (target.name === "mode") return useInput(target.value);
  if (target.id === "file") {
    if (target.files.length) useFile(target.files[0]);
    target.value = ""; // so that choosing the same file again reads it again
    return;
  }
  if (target.id === "preset") {
    usePreset();
    return useInput("lists");
  }
  if (target.id === "label") input.showLabels([]);
  changed ||= "reading" in target.dataset;
  input.showMode();
  calculate();
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") useFile(event.dataTransfer.files[0]);
  });
}

const applyRule = () => results.select(results.curve.index);
const showSetting = (open) => {
  byId("setting").hidden = !open;
  byId("toggle-setting").ariaExpanded = open;
};
byId("rule").addEventListener("abandoned", showBound);
byId("rule").addEventListener("change", ({ target }) => {
  byId("bound").value = target.selectedOptions[0].dataset.bound ?? "";
  if (target.value === "cost") showSetting(true);
  applyRule();
});
byId("bound").addEventListener("change", applyRule);
byId("toggle-setting").addEventListener("click", () => showSetting(byId("setting").hidden));
byId("setting").addEventListener("change", () => {
  const isSet = Object.values(setting()).some((value) => value.trim());
  byId("toggle-setting").textContent = isSet ? "Costs (set)" : "Costs…";
  results.operating.forget();
  if (byId("rule").value) applyRule();
  else results.operating.moveTo(results.operating.place);
});

for (const button of document.querySelectorAll("[data-download]")) {
  button.addEventListener("click", async () => {
    button.disabled = true;
    const problem = await download(button.dataset.download).catch((error) => error);
    byId("download-error").textContent = problem?.message ?? "";
    button.disabled = false;
  });
}
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(byId(button.dataset.copy).textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}
addEventListener("pagehide", ({ persisted }) => {
  if (persisted) return;
  if (analysis) release(`analyses/${analysis.id}`);
  if (dataset) release(`data/${dataset.id}`);
});

const presets = await (await fetch("/static/presets.json")).json();
const own = Object.assign(new Option("Your own lists", ""), { disabled: true });
fill(byId("preset"), [...presets.map(({ name, title }) => new Option(title, name)), own]);
usePreset();
useInput(file ? "file" : "lists");
