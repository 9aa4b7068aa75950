// Building the page. Text is only ever appended as text, never parsed as HTML.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

const box = (className, ...children) => element("div", { className }, ...children);
const caption = (text) => element("p", { className: "faint" }, text);

function section(id, title, ...children) {
  return element("section", { className: id }, element("h2", {}, title), ...children);
}

// `onChange` gets the position of the choice.
function chooser(label, choices, chosen, onChange) {
  const options = choices.map((choice) => element("option", {}, choice));
  const select = element("select", { onchange: () => onChange(select.selectedIndex) }, options);
  select.selectedIndex = chosen;
  select.setAttribute("aria-label", label);
  return element("label", {}, `${label} `, select);
}

function textTable(head, rows) {
  const line = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, {}, cell)),
    );
  const lines = [line("th", head), ...rows.map((row) => line("td", row))];
  return box("scroll", element("table", { className: "text" }, lines));
}

function numberText(number) {
  if (number === null || number === undefined) return "–";
  const size = Math.abs(number);
  if (size >= 1e9 || (size < 1e-4 && size > 0))
    return Number(number.toPrecision(4)).toExponential();
  return String(size >= 1000 ? Math.round(number) : Number(number.toPrecision(4)));
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const labelOf = (figure) => (figure.unit ? `${figure.name} (${figure.unit})` : figure.name);
const upTo = (count) => Array.from({ length: count }, (_, i) => i);

// Viridis, whose lightness rises steadily, so that it reads with any colour vision.
function heatCell(level, text, title) {
  const stops = [
    [68, 1, 84],
    [59, 82, 139],
    [33, 145, 140],
    [94, 201, 98],
    [253, 231, 37],
  ];
  const place = Math.min(Math.max(level, 0), 1) * (stops.length - 1);
  const low = Math.min(Math.floor(place), stops.length - 2);
  const mixed = stops[low].map((from, i) => from + (stops[low + 1][i] - from) * (place - low));
  const cell = element("td", { title }, text);
  cell.style.background = `rgb(${mixed.join(",")})`;
  cell.style.color = level > 0.45 ? "#000" : "#fff";
  return cell;
}

function heatTable(corner, columns, rows, cellAt) {
  const heading = (text) => element("th", {}, text);
  const lines = rows.map((name, y) =>
    element(
      "tr",
      {},
      heading(name),
      columns.map((_, x) => cellAt(x, y)),
    ),
  );
  const head = element("tr", {}, heading(corner), columns.map(heading));
  return box("scroll", element("table", { className: "heat" }, head, lines));
}
