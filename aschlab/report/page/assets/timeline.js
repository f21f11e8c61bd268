"use strict";
// One trial over time: its grids, its curves and its folds. It runs as one script with browser.js, which follows.

const SHADES = ["#cfe6f5", "#fbdcc4", "#c8ece0", "#f3dbe8", "#fbeec0", "#ddd5ef", "#e5dcc8", "#d9f0fb", "#dfe9c4", "#e3e5e8"];
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const markName = ([name, value]) => capital(`${name} ${value}`.trim());
const marksName = (marks) => marks.map(markName).join(", ");

// Each answer's color: a shade for each of a few values, or a scale for numbers.
function shadesOf(cells) {
  const values = [...new Set(cells)].filter((cell) => cell && !cell.endsWith(")"));
  if (values.every((value) => Number.isFinite(Number(value)))) {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return new Map(values.map((value) => [value, `rgb(0 114 178 / ${0.06 + (0.4 * (value - least)) / (most - least || 1)})`]));
  }
  return new Map(values.length <= SHADES.length && !values.some((value) => value.length > 30) ? values.sort().map((value, at) => [value, SHADES[at]]) : []);
}

// Seats by rounds. A round's heading opens that round below.
function answerGrid(grid, seatName, onRound) {
  const shades = shadesOf(grid.rows.flatMap(([, cells]) => cells));
  const depth = Math.max(...grid.columns.map((marks) => marks.length));
  const heading = (level) => {
    const cells = [];
    grid.columns.forEach((marks, at) => {
      const above = (some) => JSON.stringify(some?.slice(0, level + 1));
      if (above(marks) === above(grid.columns[at - 1])) return void (cells.at(-1).colSpan += 1);
      const button = make("button", "", marks[level]?.[1]);
      button.title = marksName(marks.slice(0, level + 1));
      button.addEventListener("click", () => onRound(marks.slice(0, level + 1)));
      cells.push(make("th", "", button));
    });
    return make("tr", "", make("th", "seat", capital(grid.columns.find((marks) => marks[level])[level][0])), cells);
  };
  const cell = (text) => {
    const element = Object.assign(make("td", "", make("span", "", text)), { title: text });
    element.style.background = shades.get(text) ?? "";
    return element;
  };
  const rows = grid.rows.map(([seat, cells]) => make("tr", "", make("th", "seat", seatName(seat)), cells.map(cell)));
  return make("div", "timeline",
    make("h4", "", `${capital(grid.title)}, by seat and round`),
    make("div", "scroll", make("table", "answers",
      make("thead", "", Array.from({ length: depth }, (_, level) => heading(level))), make("tbody", "", rows))),
    grid.more > 0 && make("p", "note", `${grid.more} later rounds are left out.`));
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}

function curveView({ title, rate, points }) {
  const values = points.map(([, value]) => value).filter((value) => value !== null);
  const [least, most] = rate ? [0, 1] : [Math.min(0, ...values), Math.max(...values)];
  const shown = (value) => (rate ? `${Math.round(100 * value)}%` : String(Number(value.toPrecision(3))));
  const x = (at) => 44 + (248 * at) / (points.length - 1);
  const y = (value) => 96 - (86 * (value - least)) / (most - least || 1);
  const line = points.map(([, value], at) =>
    value === null ? "" : `${points[at - 1]?.[1] == null ? "M" : "L"}${x(at)} ${y(value)}`).join("");
  const varies = (at) => points.some(([marks]) => marks[at]?.[1] !== points[0][0][at]?.[1]);
  const end = ([marks]) => marksName(marks.filter((_, at) => varies(at)));
  const label = (text, left, top, anchor) => svg("text", { x: left, y: top, "text-anchor": anchor }, text);
  return make("figure", "curve", make("h4", "", capital(title)),
    svg("svg", { viewBox: "0 0 300 118", role: "img", "aria-label": title },
      [least, most].flatMap((value) =>
        [svg("path", { class: "rule", d: `M44 ${y(value)}H292` }), label(shown(value), 38, y(value) + 4, "end")]),
      label(end(points[0]), 44, 113, "start"),
      label(end(points.at(-1)), 292, 113, "end"),
      svg("path", { class: "line", d: line }),
      points.flatMap(([marks, value], at) => value === null ? [] :
        svg("circle", { cx: x(at), cy: y(value), r: points.length > 40 ? 1.2 : 2.5 },
          svg("title", {}, `${marksName(marks)}: ${shown(value)}`)))));
}

// Rows that lie in one pass go into one fold, and those of an inner loop into folds inside it.
function inFolds(rows, view, opened, depth = 0) {
  const runs = [];
  for (const row of rows) {
    const name = row.marks?.[depth] && markName(row.marks[depth]);
    if (name && name === runs.at(-1)?.name) runs.at(-1).rows.push(row);
    else runs.push({ name, rows: [row] });
  }
  const several = runs.filter((run) => run.name).length > 1;
  return runs.flatMap(({ name, rows: own }) => {
    if (!name) return view(own[0]);
    if (!several) return inFolds(own, view, opened, depth + 1);
    const marks = own[0].marks.slice(0, depth + 1);
    const fold = folded([name, own.some((row) => row.failed) && [" ", make("span", "tag warn", "an answer failed")]],
      () => inFolds(own, view, opened, depth + 1));
    fold.className = "round";
    fold.dataset.marks = marksName(marks);
    if (opened) fold.reveal();
    return fold;
  });
}

function openRound(stage, marks) {
  let found;
  for (let depth = 1; depth <= marks.length; depth++) {
    const name = marksName(marks.slice(0, depth));
    found = [...stage.querySelectorAll("details.round")].find((fold) => fold.dataset.marks === name) ?? found;
    found?.reveal();
  }
  found?.scrollIntoView({ block: "nearest" });
}
