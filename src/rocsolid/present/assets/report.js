// The report's source of results: what was written into its file.
import { byId, fill } from "./dom.js";
import { Results } from "./results.js";

const saved = JSON.parse(byId("data").textContent);
const named = (names, values) => Object.fromEntries(names.map((name, at) => [name, values[at]]));
for (const curve of saved.drawing.curves) {
  curve.points = curve.points.map(([row, text, marks]) => ({
    row,
    text: named(curve.names.text, text),
    marks: named(curve.names.marks, marks),
  }));
}
const savedCurve = (curve) => saved.drawing.curves.find(({ index }) => index === curve);
const report = new Results();

const savedSource = {
  overview: saved.overview,
  drawing: () => saved.drawing,
  canDraw: (curve) => Boolean(savedCurve(curve)),
  size: (curve) => savedCurve(curve).points.length,
  points: (curve, start, count) => savedCurve(curve).points.slice(start, start + count),
  describe: (curve, point) => savedCurve(curve).choices.find(({ row }) => row === point.row),
  place(curve, row) {
    const gaps = savedCurve(curve).points.map((point) => Math.abs(point.row - row));
    return gaps.indexOf(Math.min(...gaps));
  },
  choose(curve) {
    const { choices } = savedCurve(curve);
    const choice = choices.find(({ rule }) => rule === byId("rule").value) ?? choices[0];
    const manual = Object.assign(new Option("Set by hand", ""), { disabled: true });
    fill(byId("rule"), [...choices.map(({ rule }) => new Option(rule, rule)), manual]);
    byId("rule").value = choice.rule;
    return choice;
  },
};

byId("rule").addEventListener("change", () => report.select(report.curve.index));
await report.show(savedSource);
document.body.dataset.state = "ready";
