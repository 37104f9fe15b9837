// The slider and all that follows it. Every figure is text that the library wrote.
import { byId, el, fill, tableOf } from "./dom.js";

const PAGE = 10;
const SETTLE_MS = 200;
const COLUMNS = {
  threshold: "Threshold",
  tp: "TP",
  fp: "FP",
  fn: "FN",
  tn: "TN",
  tpr: "Sensitivity",
  specificity: "Specificity",
  precision: "PPV",
  npv: "NPV",
  f1: "F1",
  youden: "Youden’s J",
};

// `source` gives size(curve), points(curve, start, count), place(curve, row) and
// describe(curve, point). A place is a position on the slider, and a row one on the full curve.
export class Operating {
  constructor(onPoint, onError) {
    this.onPoint = onPoint;
    this.onError = onError;
    this.slider = byId("slider");
    this.turn = 0;
    this.slider.addEventListener("input", () => this.moveTo(this.#flipped(+this.slider.value)));
    this.slider.addEventListener("keydown", (event) => this.#stride(event));
    byId("stricter").addEventListener("click", () => this.moveTo(this.place - PAGE));
    byId("looser").addEventListener("click", () => this.moveTo(this.place + PAGE));
    byId("thresholds").addEventListener("click", ({ target }) => {
      const row = target.closest("tbody tr");
      if (row) this.moveTo(this.page.start + row.sectionRowIndex);
    });
  }

  follow(source, curve, nPoints) {
    Object.assign(this, { source, curve, nPoints, size: source.size(curve.index) });
    this.slider.max = this.size - 1;
    this.forget();
  }

  forget() {
    this.page = null;
    this.turn += 1;
    clearTimeout(this.timer);
  }

  // The score rises to the right, as it does on the charts.
  #flipped(position) {
    return this.curve.lower ? position : this.size - 1 - position;
  }

  #stride(event) {
    const step = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!step || !event.shiftKey) return;
    event.preventDefault();
    this.moveTo(this.#flipped(+this.slider.value + step * Math.ceil(this.size / 100)));
  }

  moveToRow(row, choice) {
    return this.moveTo(this.source.place(this.curve.index, row), choice);
  }

  // `choice` is given when a rule picked the place.
  async moveTo(wanted, choice = null) {
    this.place = Math.min(this.size - 1, Math.max(0, wanted));
    this.choice = choice;
    this.slider.value = this.#flipped(this.place);
    if (!choice) {
      byId("rule").value = "";
      byId("rule").dispatchEvent(new Event("abandoned"));
    }
    clearTimeout(this.timer);
    // One request at a time: a quick drag skips the places in between.
    this.loading ??= this.#load().finally(() => (this.loading = null));
    await this.loading;
  }

  async #load() {
    for (let shown = null; shown !== this.#wish(); ) {
      shown = this.#wish();
      const { place, turn } = this;
      const start = place - (place % PAGE);
      try {
        if (this.page?.start !== start) {
          const points = await this.source.points(this.curve.index, start, PAGE);
          if (turn !== this.turn) continue;
          this.page = { start, points };
          this.#showPage();
        }
        this.#showPoint(place);
      } catch (error) {
        if (turn === this.turn) this.#showNothing(error);
      }
    }
  }

  // Another threshold's numbers must not stand for this one's.
  #showNothing(error) {
    this.page = null;
    const parts = "[data-rate], [data-interval], #cut, #thresholds, #paging, #threshold-note";
    for (const part of document.querySelectorAll(parts)) part.replaceChildren();
    for (const mark of document.querySelectorAll(".mark")) mark.hidden = true;
    this.onError(error);
  }

  #wish() {
    return `${this.turn} ${this.place}`;
  }

  #showPage() {
    const { start, points } = this.page;
    const rows = points.map(({ text }) => Object.keys(COLUMNS).map((name) => text[name]));
    const header = Object.values(COLUMNS);
    fill(byId("thresholds"), [tableOf({ title: "Thresholds", header, rows })]);
    const [first, last, size, all] = [start + 1, start + points.length, this.size, this.nPoints].map(
      (count) => count.toLocaleString("en"),
    );
    const sampled = size === all ? "" : `, taken evenly from all ${all}`;
    byId("paging").textContent = `${first}–${last} of ${size}${sampled}`;
    byId("stricter").disabled = start === 0;
    byId("looser").disabled = start + PAGE >= this.size;
  }

  #showPoint(place) {
    const point = (this.point = this.page.points[place - this.page.start]);
    for (const cell of document.querySelectorAll("[data-rate]")) {
      cell.textContent = point.text[cell.dataset.rate];
    }
    const sign = this.curve.lower ? "≤" : "≥";
    const rule = point.row ? `score ${sign} ${point.text.threshold}` : "no row is called positive";
    byId("cut").textContent = rule;
    this.slider.ariaValueText =
      `${rule}; sensitivity ${point.text.tpr}, specificity ${point.text.specificity}`;
    for (const row of byId("thresholds").querySelectorAll("tbody tr")) {
      row.ariaCurrent = row.sectionRowIndex === place - this.page.start ? "true" : null;
    }
    this.onPoint(point);
    this.#showIntervals(this.choice);
    clearTimeout(this.timer);
    if (!this.choice) this.timer = setTimeout(() => this.#describe(point), SETTLE_MS);
  }

  // Intervals take longer than rates, so they wait for the slider to rest.
  async #describe(point) {
    try {
      const choice = await this.source.describe(this.curve.index, point);
      if (point === this.point && !this.choice) this.#showIntervals(choice);
    } catch (error) {
      if (point === this.point) this.onError(error);
    }
  }

  #showIntervals(choice) {
    for (const cell of document.querySelectorAll("[data-interval]")) {
      cell.textContent = choice?.intervals[cell.dataset.interval] ?? "";
    }
    fill(byId("threshold-note"), [choice?.note && el("span", {}, choice.note)]);
    if (choice) this.source.settled?.(choice);
  }
}
