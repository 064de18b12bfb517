// Draws each figure that the page carries, in the colours of the current scheme.

function colourOf(variable) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = variable;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function inColour(value, key) {
  if (Array.isArray(value)) return value.map((each) => inColour(each, key));
  if (value?.constructor === Object) {
    return Object.fromEntries(Object.entries(value).map(([k, each]) => [k, inColour(each, k)]));
  }
  return /color/.test(key) && typeof value === "string" ? colourOf(value) : value;
}

function draw(chart) {
  const { data, layout } = JSON.parse(chart.closest("figure").querySelector("script").textContent);
  const family = getComputedStyle(document.body).fontFamily;
  const axis = { fixedrange: true, automargin: true, zeroline: false, gridcolor: "var(--border)" };
  // A chart too wide for its frame opens at the newest release, so its labels go on that side.
  const frame = chart.parentElement;
  const side = frame.scrollWidth > frame.clientWidth && chart.id === "chart-heat" ? "right" : "left";
  frame.scrollLeft = frame.scrollWidth;
  const styled = {
    ...layout,
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ticklabelstandoff: 6, side, ...layout.yaxis },
    font: { family, size: 11, color: "var(--muted)" },
    hoverlabel: {
      align: "left",
      bgcolor: "var(--surface)",
      bordercolor: "var(--border-strong)",
      font: { family, color: "var(--text)" },
    },
    paper_bgcolor: "var(--surface)",
    plot_bgcolor: "var(--surface)",
    margin: { t: 20, r: 12, b: 28, l: 44 },
    barmode: "overlay",
    hovermode: "closest",
    showlegend: false,
  };
  const config = { displayModeBar: false, responsive: true };
  return Plotly.react(chart, inColour(data), inColour(styled), config);
}

for (const chart of document.querySelectorAll(".chart")) {
  draw(chart).then(() => {
    chart.on("plotly_click", ({ points }) => location.assign(points[0].customdata));
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(chart));
}
