"use strict";

const settings = JSON.parse(document.getElementById("settings").textContent);
const NARROW = 420;
const PAGE_ROWS = 12;

function draw(chart) {
  const width = chart.clientWidth;
  if (!chart.isConnected || !width || width === chart.drawnWidth) return;
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  // A map or a matrix keeps its shape, so in a narrow window it needs less height.
  if (layout.meta?.shape) layout.height = Math.min(layout.height, Math.round(width * layout.meta.shape) + 90);
  if (width < NARROW) {
    layout.font = { size: 11 };
    if (layout.meta?.cells > 8) delete data[0].texttemplate;
    for (const trace of data) if (layout.meta?.shape && trace.marker?.size) trace.marker.size *= 0.6;
  }
  chart.style.height = `${layout.height}px`;
  const firstTime = !chart.drawnWidth;
  chart.drawnWidth = width;
  Plotly.react(chart, data, { ...layout, width, template: settings.template }, {
    displaylogo: false,
    modeBarButtons: [["toImage", "resetScale2d"]],
    showTips: false,
    toImageButtonOptions: { format: "svg", filename: chart.dataset.name.replaceAll("/", "-") },
  });
  if (firstTime) chart.on("plotly_click", ({ points }) => roster?.pickByName(points[0].customdata));
}

// Charts are drawn as they come near the window, and again when their width changes.
const resized = new ResizeObserver((seen) => requestAnimationFrame(() => seen.forEach(({ target }) => draw(target))));
const near = new IntersectionObserver(
  (seen) => seen.forEach(({ target, isIntersecting }) => (isIntersecting ? resized.observe(target) : resized.unobserve(target))),
  { rootMargin: "900px" },
);
const charts = (within = document) => [...within.querySelectorAll(".chart")];

async function unpack(place) {
  const packed = Uint8Array.from(atob(settings.bundles[Math.floor(place / settings.bundle)]), (c) => c.charCodeAt(0));
  const text = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(text).json())[place % settings.bundle];
}

class Roster {
  constructor(figure) {
    this.figure = figure;
    this.all = JSON.parse(figure.querySelector("script").textContent).map((cells, place) => ({ cells, place }));
    this.page = this.picked = 0;
    this.search = figure.querySelector("input");
    this.search.addEventListener("input", () => this.show(0));
    for (const button of figure.querySelectorAll("[data-step]")) {
      button.addEventListener("click", () => this.show(this.page + Number(button.dataset.step)));
    }
    this.headers = [...figure.querySelectorAll("th")];
    this.headers.forEach((header, column) => {
      header.addEventListener("click", () => this.sort(column));
      header.classList.toggle("number", this.all.some(({ cells }) => typeof cells[column][1] === "number"));
    });
    this.show(0);
  }

  sort(column) {
    const sign = this.headers[column].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    this.headers.forEach((header) => header.removeAttribute("aria-sort"));
    this.headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const { compare } = new Intl.Collator("en", { numeric: true });
    this.all.sort((first, second) => {
      const [a, b] = [first.cells[column][1], second.cells[column][1]];
      if (a === null || b === null) return (a === null) - (b === null);
      return sign * (typeof a === "number" ? a - b : compare(a, b)) || first.place - second.place;
    });
    this.show(0);
  }

  show(page) {
    const words = this.search.value.toLowerCase().split(/\s+/);
    const rows = this.all.filter(({ cells }) => {
      const text = cells.map(([shown]) => shown).join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const [start, end] = [page * PAGE_ROWS, Math.min((page + 1) * PAGE_ROWS, rows.length)];
    this.page = page;
    this.figure.querySelector("tbody").replaceChildren(...rows.slice(start, end).map((row) => this.line(row)));
    this.figure.querySelector("[role=status]").textContent = rows.length
      ? `${start + 1}–${end} of ${rows.length.toLocaleString("en")}`
      : "No section matches.";
    this.figure.querySelector("[data-step='-1']").disabled = !page;
    this.figure.querySelector("[data-step='1']").disabled = end >= rows.length;
  }

  line({ cells, place }) {
    const line = document.createElement("tr");
    if (place === this.picked) line.setAttribute("aria-current", "true");
    cells.forEach(([shown], column) => {
      const cell = line.insertCell();
      cell.className = this.headers[column].className;
      (column ? cell : cell.appendChild(document.createElement("button"))).textContent = shown;
      if (shown && this.headers[column].textContent === "Rating") cell.dataset.rating = shown;
    });
    line.addEventListener("click", () => this.pick(place));
    return line;
  }

  pickByName(name) {
    const row = this.all.find(({ cells }) => cells[0][0] === name);
    if (row) this.pick(row.place);
  }

  async pick(place) {
    this.picked = place;
    this.show(this.page);
    const blocks = await unpack(place);
    if (place !== this.picked) return;
    const grid = document.querySelector("#section .grid");
    for (const chart of charts(grid)) {
      near.unobserve(chart);
      resized.unobserve(chart);
      Plotly.purge(chart);
    }
    // The same template as the rest of the page escaped this markup.
    grid.innerHTML = blocks;
    charts(grid).forEach((chart) => near.observe(chart));
    grid.parentElement.scrollIntoView({ behavior: "smooth" });
  }
}

const roster = document.getElementById("roster") && new Roster(document.getElementById("roster"));
charts().forEach((chart) => near.observe(chart));
addEventListener("beforeprint", () => {
  document.body.classList.add("printing");
  charts().forEach(draw);
});
addEventListener("afterprint", () => document.body.classList.remove("printing"));
