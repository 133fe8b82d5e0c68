// A hairpin as SVG. Styles are attributes, so a saved drawing looks as it does on the page.

// Pixels to a unit of the layout. Below the least, letters would be hard to read.
const [LEAST_SCALE, USUAL_SCALE] = [14, 18];
const END_ROOM = 1.8; // units, left of the ends for their labels
const ROW_ROOM = 0.8; // units, around each row
const PAPER_WIDTH = 800; // pixels; it shrinks a little to fit an upright sheet

const colour = remembering((name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim(),
);
const pointsOf = remembering((hit) => layOut(hit.structure, (hit.arms[0][1] + hit.arms[1][0]) / 2));
const rounded = (value) => +value.toFixed(1);
const pathThrough = (points) => `M${points.map((point) => point.map(rounded)).join("L")}`;

function extent(points, axis) {
  const values = points.map((point) => point[axis]);
  return [Math.min(...values), Math.max(...values)];
}

function pairsOf(hit) {
  return partners(hit.structure).flatMap((j, i) => (j > i ? [[i, j]] : []));
}

function strokes(name, lines, width, more = {}) {
  const d = lines.map(pathThrough).join("");
  return svg("path", { d, fill: "none", stroke: colour(name), "stroke-width": width, ...more });
}

// The outline in a row of the table, with thick lines for the arms.
function drawOutline(hit) {
  const points = pointsOf(hit).map(([x, y]) => [10 * x, 10 * y]);
  const [[left, right], [top, bottom]] = [extent(points, 0), extent(points, 1)];
  const fixedWidth = { "vector-effect": "non-scaling-stroke" };
  return svg(
    "svg",
    {
      class: "outline",
      viewBox: [left - 5, top - 5, right - left + 10, bottom - top + 10].map(rounded).join(" "),
      preserveAspectRatio: "xMinYMid",
      "aria-hidden": true,
    },
    strokes("backbone", [points], 0.8, fixedWidth),
    ...hit.arms.map((span, arm) => strokes(`arm${arm}`, [points.slice(...span)], 2, fixedWidth)),
  );
}

// Where to cut a drawing into rows of at most `room` units: near even, and in the main stem.
function cutsFor(points, links, room) {
  const [left, right] = extent(points, 0);
  const cuts = [];
  for (let start = left - END_ROOM; right - start > room; start = cuts.at(-1)) {
    const even = start + (right - start) / Math.ceil((right - start) / room);
    const cost = (cut) => {
      const crossed = links.filter(([i, j]) => points[i][0] < cut !== points[j][0] < cut);
      const heights = crossed.flat().map((index) => Math.abs(points[index][1]));
      return Math.abs(cut - even) / 10 + sum(heights);
    };
    let best = [Infinity, start + room];
    for (let cut = start + room; cut > start + room / 2; cut -= 0.5) {
      if (cost(cut) < best[0]) best = [cost(cut), cut];
    }
    cuts.push(best[1]);
  }
  return cuts;
}

// Each base's row, and each row's shift. A row starts at the left, below the one before it.
function rowsFor(points, cuts) {
  const rowOf = points.map(([x]) => cuts.filter((cut) => cut <= x).length);
  const shifts = [];
  let [width, height] = [0, 0];
  for (const row of [...new Set(rowOf)].sort((a, b) => a - b)) {
    const own = points.filter((_, index) => rowOf[index] === row);
    const [[left, right], [top, bottom]] = [extent(own, 0), extent(own, 1)];
    shifts[row] = [ROW_ROOM - left + (row ? 0.4 : END_ROOM), height + ROW_ROOM - top];
    width = Math.max(width, right + shifts[row][0] + ROW_ROOM + 0.4);
    height += bottom - top + 2 * ROW_ROOM;
  }
  return { rowOf, shifts, width, height };
}

function drawBase(hit, index, [x, y], scale) {
  const arm = hit.arms.findIndex(([start, end]) => start <= index && index < end);
  const inGuide = index - hit.arms[hit.guide][0];
  const inSeed = inGuide >= 1 && inGuide <= hit.seed.length;
  const ring = inSeed ? { stroke: colour(`arm${hit.guide}`), "stroke-width": 1.2 } : {};
  const tint = colour(arm < 0 ? "base" : `arm${arm}-tint`);
  return svg(
    "g",
    { class: `base ${arm < 0 ? "" : `arm${arm}`} ${inSeed ? "seed" : ""}`.trim() },
    svg("circle", { cx: x, cy: y, r: rounded(0.45 * scale), fill: tint, ...ring }),
    svg("text", { x, y, dy: "0.35em" }, hit.sequence[index]),
  );
}

// The hairpin with a letter for each base. One too long for `pixels` carries on in further rows.
function drawHairpin(hit, pixels = Infinity) {
  const points = pointsOf(hit);
  const backbone = points.slice(1).map((_, index) => [index, index + 1]);
  const pairs = pairsOf(hit);
  const room = Math.max(pixels / LEAST_SCALE - 2 * (ROW_ROOM + 0.4), 10);
  const cuts = cutsFor(points, [...backbone, ...pairs], room);
  const { rowOf, shifts, width, height } = rowsFor(points, cuts);
  const scale = Math.min(pixels / width, USUAL_SCALE);
  const inRow = (row, point) => point.map((at, axis) => rounded((at + shifts[row][axis]) * scale));
  const place = (index) => inRow(rowOf[index], points[index]);

  const whole = (links) => links.filter(([i, j]) => rowOf[i] === rowOf[j]).map((x) => x.map(place));
  const stub = (from, to) => {
    const [a, b] = [points[from], points[to]];
    const reach = 1.2 / Math.hypot(b[0] - a[0], b[1] - a[1]);
    const tip = a.map((at, axis) => at + reach * (b[axis] - at));
    return [place(from), inRow(rowOf[from], tip)];
  };
  const broken = backbone.filter(([i, j]) => rowOf[i] !== rowOf[j]);
  const stubs = broken.flatMap(([i, j]) => [stub(i, j), stub(j, i)]);
  const end = (text, index) => {
    const [x, y] = inRow(rowOf[index], [points[index][0] - 1.3, points[index][1]]);
    return svg("text", { x, y, dy: "0.35em" }, text);
  };
  const size = { width: rounded(width * scale), height: rounded(height * scale) };
  return svg(
    "svg",
    {
      class: "hairpin",
      ...size,
      viewBox: `0 0 ${size.width} ${size.height}`,
      role: "img",
      "aria-label": `Structure of ${hit.label}`,
      fill: colour("ink"),
      "font-family": "Menlo, Consolas, 'Liberation Mono', monospace",
      "font-size": rounded(0.78 * scale),
      "text-anchor": "middle",
    },
    strokes("grey", whole(pairs), 1.5),
    strokes("backbone", whole(backbone), 1.2),
    strokes("backbone", stubs, 1.2, { "stroke-dasharray": "2 2" }),
    ...points.map((_, index) => drawBase(hit, index, place(index), scale)),
    end("5\u2032", 0),
    end("3\u2032", points.length - 1),
  );
}

// A drawing that follows the width of its box.
function fittedHairpin(hit) {
  const box = html("div", { class: "drawing" });
  let drawn = 0;
  const observer = new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (!box.isConnected) observer.disconnect();
      else if (box.clientWidth && box.clientWidth !== drawn) draw(box.clientWidth);
    }),
  );
  const draw = (pixels) => box.replaceChildren(drawHairpin(hit, (drawn = pixels)));
  observer.observe(box);
  return Object.assign(box, { draw });
}

function redrawHairpins(pixels) {
  for (const box of document.querySelectorAll(".drawing")) box.draw(pixels ?? box.clientWidth);
}

addEventListener("beforeprint", () => redrawHairpins(PAPER_WIDTH));
addEventListener("afterprint", () => redrawHairpins());
