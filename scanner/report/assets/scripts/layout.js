// Where each base of a hairpin lies. Neighbours in a stem are one unit apart.
//
// The main stem runs straight to the right, with its 5' strand on top. A loop is two arcs, which
// carry its unpaired bases and its side stems, and it is drawn out until no base touches another.
// A shape is a list of [x, y] in sequence order. It starts at x = 0, where its first pair lies.

const PAIR_WIDTH = 1.5;
const PAIR = [-PAIR_WIDTH / 2, PAIR_WIDTH / 2].map((y) => [0, y]);
const CLEARANCE = 0.95; // the least distance between two bases
const TAIL_OFFSET = 0.45; // sets the unpaired ends off from the stem

// Each base's partner, or -1.
function partners(structure) {
  const partner = Array(structure.length).fill(-1);
  const open = [];
  [...structure].forEach((symbol, index) => {
    if (symbol === "(") open.push(index);
    if (symbol === ")") partner[(partner[index] = open.pop())] = index;
  });
  return partner;
}

const shifted = (shape, dx, dy = 0) => shape.map((point) => [point[0] + dx, point[1] + dy]);
const mirrored = (shape) => shape.map(([x, y]) => [x, -y]).reverse();

function touches(shape, others) {
  for (const a of shape) {
    for (const b of others) {
      const dx = a[0] - b[0];
      const dy = a[1] - b[1];
      if (dx * dx + dy * dy < CLEARANCE * CLEARANCE) return true;
    }
  }
  return false;
}

// The joints of a chain of links from (0, 0) to (gap, 0), bowed upwards into an arc.
function arc(links, gap) {
  const length = sum(links);
  const bent = (turn) => {
    let [x, y, along] = [0, 0, 0];
    return links.map((link) => {
      const angle = turn * ((along + link / 2) / length - 0.5);
      along += link;
      return [(x += link * Math.cos(angle)), (y += link * Math.sin(angle))];
    });
  };
  let [low, high] = [0, 2 * Math.PI];
  for (let step = 0; step < 14 && length > gap; step++) {
    const turn = (low + high) / 2;
    if (bent(turn).at(-1)[0] > gap) low = turn;
    else high = turn;
  }
  return bent(low);
}

// One side of a loop, from (0, 0) to (gap, 0). A part is a base or a side stem, as a shape.
// Returns null if the parts crowd each other or lean back over the stem before them.
function side(parts, gap) {
  if (!parts.length) return [];
  const link = 1 + Math.max(gap - chainLength(parts), 0) / (parts.length + 1);
  const links = parts.flatMap((part) => (part.length > 1 ? [link, PAIR_WIDTH] : [link]));
  const joints = arc([...links, link], gap);
  const placed = [];
  for (const part of parts) {
    const joint = joints.shift();
    const shape = part.length > 1 ? standOn(part, joint, joints.shift()) : [joint];
    if (shape.some(([x, y]) => x < 0 || y > 0.01) || touches(shape, placed)) return null;
    placed.push(...shape);
  }
  return placed;
}

// A stem moved so that its first pair lies on two points.
function standOn(stem, [x5, y5], [x3, y3]) {
  const [dx, dy] = [(x3 - x5) / PAIR_WIDTH, (y3 - y5) / PAIR_WIDTH];
  return stem.map(([x, y]) => [(x5 + x3) / 2 + x * dy + y * dx, (y5 + y3) / 2 - x * dx + y * dy]);
}

function chainLength(parts) {
  return 1 + parts.length + PAIR_WIDTH * parts.filter((part) => part.length > 1).length;
}

// The sides of a loop that ends at x = 0, where `inner` starts, and how long the loop had to be.
function fitLoop(upper, lower, inner, gap, offset) {
  for (; ; gap *= 1.08) {
    const sides = [side(upper, gap), side(lower.map(mirrored).reverse(), gap)];
    if (sides.includes(null)) continue;
    const [top, bottom] = sides.map((shape) => shifted(shape, -gap, -offset));
    const shape = [...top, ...mirrored(bottom)];
    const stems = [...shifted(PAIR, -gap), ...inner];
    if (!touches(shape, stems)) return { gap, top, bottom: mirrored(bottom) };
  }
}

// `axis` is a base that the main stem should lead towards: one between the arms.
function layOut(structure, axis) {
  const partner = partners(structure);

  // What a loop holds: the stem that carries on straight, and the parts before and after it.
  function contents(first, last) {
    const parts = [];
    let [main, best] = [-1, 0];
    for (let i = first; i <= last; i = Math.max(i, partner[i]) + 1) {
      const size = Math.max(partner[i] - i, 0);
      const claim = size * (i <= axis && axis <= partner[i] ? 3 : 1);
      if (claim > best) [main, best] = [parts.length, claim];
      parts.push(size ? stem(i) : [[0, 0]]);
    }
    return { inner: parts[main], upper: parts.slice(0, main), lower: parts.slice(main + 1) };
  }

  function stem(first) {
    const { inner, upper, lower } = contents(first + 1, partner[first] - 1);
    if (!inner) {
      const joints = arc(Array(lower.length + 1).fill(1), PAIR_WIDTH).slice(0, -1);
      return [PAIR[0], ...joints.map(([x, y]) => [-y, x - PAIR_WIDTH / 2]), PAIR[1]];
    }
    const longest = Math.max(chainLength(upper), chainLength(lower));
    const semicircle = 1 / Math.sin(Math.PI / 2 / longest);
    const { gap, top, bottom } = fitLoop(upper, lower, inner, semicircle, PAIR_WIDTH / 2);
    return [PAIR[0], ...shifted([...top, ...inner, ...bottom], gap), PAIR[1]];
  }

  const { inner, upper, lower } = contents(0, structure.length - 1);
  if (!inner) return lower.map((_, index) => [index, 0]);
  const offset = PAIR_WIDTH / 2 + TAIL_OFFSET;
  const { top } = fitLoop(upper, [], inner, chainLength(upper), offset);
  const { bottom } = fitLoop([], lower, inner, chainLength(lower), offset);
  return [...top, ...inner, ...bottom];
}
