// Lays out an analysis. The page and the report differ only in their `source`, which besides what
// Operating needs gives overview, drawing(curve), canDraw(curve) and choose(curve).
import { ChartBox } from "./charts.js";
import { byId, el, fill, notesList, swatch, tableOf } from "./dom.js";
import { Operating } from "./operating.js";

function tile(name, title, value, ...details) {
  const element = el(
    "div",
    { className: "tile" },
    el("dt", {}, title),
    el("dd", { className: "value" }, value),
    ...details.map((text) => text && el("dd", { className: "detail" }, text)),
  );
  element.dataset.metric = name;
  return element;
}

function tableCard(table) {
  const body = [table.rows.length > 0 && tableOf(table), notesList(table.notes)];
  return el("section", { className: "card" }, el("h2", {}, table.title), ...body);
}

function step(section) {
  const table = section.rows.length > 0 && tableOf(section);
  if (table && section.header[0].includes("\\")) {
    table.classList.add("pairs");
    for (const cell of table.querySelectorAll("td:not(.name)")) cell.dataset.credit = cell.textContent;
  }
  const results = section.results.map((line) => el("p", { className: "result" }, line));
  const words = el("p", {}, section.introduction);
  return el("section", {}, el("h3", {}, section.title), words, table, ...results);
}

export class Results {
  constructor() {
    const pick = (curve, row) => this.select(curve, row);
    const figures = [...document.querySelectorAll("[data-chart]")];
    this.boxes = Object.fromEntries(figures.map((f) => [f.dataset.chart, new ChartBox(f, pick)]));
    this.operating = new Operating(
      (point) => this.#mark(point),
      (error) => this.complain(error),
    );
    this.turn = 0;
    byId("log-fpr").addEventListener("change", () => {
      this.#drawRoc();
      this.#mark(this.operating.point);
    });
    byId("curve").addEventListener("change", ({ target }) => this.select(+target.value));
  }

  complain(error) {
    byId("rule-error").textContent = error?.message ?? "";
  }

  async show(source) {
    const { overview } = (this.source = source);
    this.drawing = this.curve = null;
    this.operating.forget();
    byId("results").hidden = false;
    byId("interval-title").textContent = overview.interval;
    fill(byId("tables"), overview.tables.map(tableCard));
    fill(byId("steps"), overview.by_hand.map(step));
    byId("by-hand").hidden = !overview.by_hand.length;
    byId("curves").hidden = byId("curve-field").hidden = overview.n_curves === 1;
    const drawable = overview.curves.filter((curve) => curve.defined && source.canDraw(curve.index));
    fill(byId("curve"), drawable.map((curve) => new Option(curve.name, curve.index)));
    await this.select(overview.first);
  }

  // Follow a curve: to one of its rows, or else to where the rule points.
  async select(index, row) {
    const { source } = this;
    const turn = ++this.turn;
    this.complain(null);
    try {
      if (this.curve?.index !== index) {
        const drawn = this.drawing?.curves.some((curve) => curve.index === index);
        const drawing = drawn ? this.drawing : await source.drawing(index);
        if (turn !== this.turn) return;
        this.#follow(drawing, index);
        if (row === undefined) this.operating.place = null;
      }
      if (row !== undefined) return await this.operating.moveToRow(row);
      const choice = await source.choose(index);
      if (turn === this.turn) await this.operating.moveToRow(choice.row, choice);
    } catch (error) {
      if (turn !== this.turn) return;
      // The last curve's numbers must not stay beside this one's name.
      if (this.curve && this.operating.place === null) await this.operating.moveTo(0);
      this.complain(error);
    }
  }

  #follow(drawing, index) {
    const isNew = drawing !== this.drawing;
    this.drawing = drawing;
    this.curve = this.source.overview.curves[index];
    this.look = drawing.curves.find((curve) => curve.index === index);
    byId("curve").value = index;
    this.#showFigures();
    this.#showCurves();
    this.operating.follow(this.source, this.curve, this.look.n_points);
    if (isNew) {
      this.#drawRoc();
      for (const kind of ["pr", "gains", "calibration"]) this.boxes[kind].draw(drawing.charts[kind]);
    }
    this.boxes.distribution.draw(this.look.distribution);
    fill(byId("deciles"), [tableOf(this.look.gains), notesList(this.look.gains.notes)]);
  }

  #drawRoc() {
    this.boxes.roc.draw(this.drawing.charts[byId("log-fpr").checked ? "roc_log" : "roc"]);
  }

  #mark(point) {
    if (!point) return;
    const { marks } = point;
    const { roc, pr, gains, distribution, calibration } = this.boxes;
    roc.place(marks.fpr, marks.tpr, this.look.colour);
    pr.place(marks.tpr, marks.precision, this.look.colour);
    gains.place(marks.depth, marks.tpr, this.look.colour);
    distribution.place(marks.threshold);
    calibration.place(marks.threshold);
    this.complain(null);
  }

  #showFigures() {
    const { curve } = this;
    const { interval, notes, n_curves: nCurves } = this.source.overview;
    const tiles = curve.figures.map((figure) => {
      const details = figure.interval ? [figure.interval, `${interval}, ${figure.method}`] : [];
      return tile(figure.name, figure.title, figure.text, ...details);
    });
    const youden = tile("youden", "Youden threshold", curve.youden);
    youden.classList.toggle("long", curve.youden.length > 8);
    fill(byId("tiles"), [...tiles, youden]);
    byId("subject").textContent = nCurves === 1 ? "Results" : curve.name;
    for (const label of document.querySelectorAll(".whose")) {
      label.textContent = nCurves === 1 ? "" : curve.name;
    }
    byId("counts").textContent = `${curve.positives} positive and ${curve.negatives} negative rows`;
    fill(byId("notes"), [notesList(notes, "notes")]);
    const remarks = curve.figures.filter((f) => f.note).map((f) => `${f.title}: ${f.note}`);
    fill(byId("remarks"), [notesList(remarks)]);
  }

  #showCurves() {
    const { curves, interval, n_curves: nCurves } = this.source.overview;
    if (nCurves === 1) return;
    const name = (curve) => {
      const look = this.drawing.curves.find(({ index }) => index === curve.index);
      if (!curve.defined || !this.source.canDraw(curve.index)) return curve.name;
      const onclick = () => this.select(curve.index);
      return el("button", { className: "link", onclick }, look && swatch(look), curve.name);
    };
    const cells = ({ figures: [auc, ...others] }) => [auc.text, auc.interval, ...others.map((f) => f.text)];
    const [auc, ...others] = curves[0].figures.map((figure) => figure.title);
    const table = tableOf({
      title: "Curves",
      header: ["Curve", auc, interval, ...others, "Positives", "Negatives"],
      rows: curves.map((curve) => [name(curve), ...cells(curve), curve.positives, curve.negatives]),
    });
    table.querySelectorAll("tbody tr")[this.curve.index].ariaCurrent = "true";
    const notes = curves.filter((c) => !c.defined).map((c) => `${c.name}: ${c.figures[0].note}`);
    if (nCurves > this.drawing.curves.length) notes.push("The charts show the curves that have a colour.");
    if (nCurves > curves.length) {
      notes.push(`These are the first ${curves.length} of ${nCurves.toLocaleString("en")} curves.`);
    }
    const scrolled = byId("curves-table").firstChild?.scrollTop ?? 0;
    fill(byId("curves-table"), [table, notesList(notes.slice(-6))]);
    table.scrollTop = scrolled;
  }
}
