// Draws the library's chart data. Plotly reads markup in text, so it is given none of the user's:
// legends are plain elements. So are the threshold's marks, which then move without a redraw.
import { el, fill, swatch } from "./dom.js";

const MARGIN = { l: 52, r: 12, t: 8, b: 44 };
const GRID = "rgba(128, 134, 144, 0.16)";
const FRAME = "rgba(128, 134, 144, 0.55)";
const MOST_DOTS = 30;
const MODES = { points: "lines+markers", dots: "markers" };

const scaled = (axis, value) => (axis.scale === "log" ? Math.log10(value) : value);

function axisLayout(axis) {
  return {
    title: { text: axis.title, standoff: 8 },
    type: axis.scale,
    range: axis.range.map((end) => scaled(axis, end)),
    ...(axis.scale === "log" ? { dtick: 1, exponentformat: "power", minexponent: 0 } : {}),
    ...(axis.scale === "linear" && axis.range[1] === 1.015 ? { tick0: 0, dtick: 0.2 } : {}),
    fixedrange: true,
    zeroline: false,
    gridcolor: GRID,
    showline: true,
    mirror: true,
    linecolor: FRAME,
    ticks: "outside",
    ticklen: 3,
    tickcolor: FRAME,
  };
}

function traceOf(series, chart) {
  const width = series.reference || series.faint ? 1.2 : 2.2;
  const alone = chart.series.filter(({ rows }) => rows).length === 1;
  const few = alone && series.rows?.at(-1) <= MOST_DOTS && chart.x.scale === "linear";
  const trace = {
    type: "scatter",
    x: series.x,
    y: series.y,
    mode: MODES[few ? "points" : series.shape] ?? "lines",
    marker: { color: series.colour, size: 6 },
    opacity: series.faint ? 0.6 : 1,
    hoverinfo: series.rows ? "none" : "skip",
    line: {
      color: series.colour,
      width,
      dash: series.dashes.map((length) => `${length * width}px`).join(",") || "solid",
      shape: ["steps", "area"].includes(series.shape) ? "vh" : "linear",
      simplify: false,
    },
  };
  if (series.shape === "area") {
    Object.assign(trace, { fill: "tozeroy", fillcolor: `${series.colour}33` });
  }
  if (series.low) {
    const reach = (ends) => ends.map((end, i) => (end === null ? 0 : Math.abs(end - series.y[i])));
    const bars = { array: reach(series.high), arrayminus: reach(series.low) };
    trace.error_y = { ...bars, symmetric: false, color: `${series.colour}88`, thickness: 1, width: 0 };
  }
  return trace;
}

export class ChartBox {
  // `onPick(curve, row)` is called when a curve is clicked.
  constructor(figure, onPick) {
    this.frame = figure.querySelector(".frame");
    this.legend = figure.querySelector(".legend");
    this.plot = el("div", { className: "plot" });
    this.mark = el("div", { className: "mark", hidden: true });
    this.ghost = el("div", { className: "mark dot ghost", hidden: true });
    this.layer = el("div", { className: "layer" }, this.ghost, this.mark);
    this.frame.append(this.plot, this.layer);
    this.onPick = onPick;
    new ResizeObserver(() => {
      const changed = Math.abs(this.frame.clientWidth - this.width) > 1;
      if (changed && !matchMedia("print").matches) this.#render();
    }).observe(this.frame);
  }

  draw(chart) {
    this.chart = chart;
    this.frame.classList.toggle("empty", !chart);
    const labelled = new Map((chart?.series ?? []).filter((s) => s.label).map((s) => [s.label, s]));
    fill(this.legend, [...labelled].map(([label, s]) => el("li", {}, swatch(s), label)));
    this.#render();
  }

  // Put a dot at (x, y), or without y a line at x.
  place(x, y, colour) {
    this.mark.className = y === undefined ? "mark rule" : "mark dot";
    this.mark.style.color = y === undefined ? "" : colour;
    this.#position(this.mark, x, y);
  }

  #position(element, x, y) {
    element.hidden = !this.chart || x === null || y === null;
    if (element.hidden) return;
    const along = (axis, value) => {
      const [low, high] = axis.range.map((end) => scaled(axis, end));
      const at = scaled(axis, Number(String(value).replace("inf", "Infinity")));
      return `${100 * Math.min(1, Math.max(0, (at - low) / (high - low)))}%`;
    };
    element.style.left = along(this.chart.x, x);
    element.style.bottom = y === undefined ? "" : along(this.chart.y, y);
  }

  #render() {
    const { chart, plot } = this;
    const { clientWidth: width, clientHeight: height } = this.frame;
    this.width = width;
    if (!chart || !width) return;
    this.drawn = [...chart.series].sort((a, b) => b.reference - a.reference);
    const layout = {
      width,
      height,
      margin: { ...MARGIN, autoexpand: false },
      xaxis: axisLayout(chart.x),
      yaxis: axisLayout(chart.y),
      font: { family: getComputedStyle(plot).fontFamily, size: 11 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      showlegend: false,
      dragmode: false,
      hovermode: "closest",
      hoverdistance: -1,
    };
    const traces = this.drawn.map((series) => traceOf(series, chart));
    Plotly.react(plot, traces, layout, { displayModeBar: false, doubleClick: false });
    // With these, a printed chart scales to the paper together with its marks.
    for (const picture of plot.querySelectorAll(".main-svg")) {
      picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    }
    const sides = [MARGIN.t / height, MARGIN.r / width, MARGIN.b / height, MARGIN.l / width];
    this.layer.style.inset = sides.map((side) => `${100 * side}%`).join(" ");
    if (!this.listening) this.#listen();
  }

  #listen() {
    this.listening = true;
    this.plot.on("plotly_click", ({ points: [point] }) => {
      const series = this.drawn[point.curveNumber];
      this.onPick(series.curve, series.rows[point.pointIndex]);
    });
    this.plot.on("plotly_hover", ({ points: [point] }) => this.#position(this.ghost, point.x, point.y));
    this.plot.on("plotly_unhover", () => (this.ghost.hidden = true));
  }
}
