// What the search box finds. A query is read in every way that fits it: as a name, a place, bases.
//
// Each reading gives a hit a closeness, which is an index of CLOSENESS, or NO_MATCH.

const CLOSENESS = [
  "Exact matches",
  "Related names",
  "Hairpins that hold these bases",
  "Names that hold this text",
  "No hairpin holds these bases. These share an arm with them, or hold their reverse complement",
];
const [EXACT, RELATED, HOLDS_BASES, HOLDS_TEXT, ALIKE] = CLOSENESS.keys();
const NO_MATCH = Infinity;
const SHORTEST_ARM = 16; // bases; shorter stretches are shared by chance
const SHORTEST_LINE = 10; // bases; a shorter word after ">" is part of the header

// "mir-8", "MIR 8" and "mir8" are one spelling, but "mir-2-1" is not "mir-21".
function spelling(text) {
  return text
    .toLowerCase()
    .replace(/[\s_\u2010-\u2015-]+/g, "-")
    .replace(/-(?!\d)|(?<!\d)-/g, "");
}

// A gene's name without its species and arm: "mir8" for "dme-miR-8-3p".
function gene(name) {
  const bare = name
    .replace(/^[a-z]{2,5}[-_](?=mir|let|lin|lsy|bantam|iab|novel)/i, "")
    .replace(/[-_](?:[53]p|pre|pri)\*?$|\*$/i, "");
  return spelling(bare);
}

// What paralogues share: "mir2" for "mir2a-1".
const kin = (name) => name.match(/^(?:\D+\d+|bantam)/)?.[0] ?? name;

// "chr2R" and "2R" are one sequence.
const chromosome = remembering((name) => name.toLowerCase().replace(/^chr(?:omosome)?_?/, ""));

function nameReading(query) {
  const [text, wanted] = [spelling(query), gene(query)];
  const family = kin(wanted);
  const asText = (name) => {
    const spelt = spelling(name);
    if (spelt === text) return EXACT;
    return text && spelt.includes(text) ? HOLDS_TEXT : NO_MATCH;
  };
  const asGene = (name) => {
    const own = gene(name);
    return own === wanted ? EXACT : kin(own) === family ? RELATED : asText(name);
  };
  const asNeighbour = (name) => Math.max(asGene(name.split(/[\s:,(]/)[0]), RELATED);
  const asWords = (words) =>
    Math.min(...[words, words.replace(":", " "), ...words.split(/[\s,:]+/)].map(asText));
  const asSequence = (name) => (chromosome(name) === chromosome(query) ? EXACT : asText(name));
  const readers = Object.entries({
    id: asGene,
    name: asGene,
    known: asGene,
    family: remembering(asGene),
    nearest: remembering(asNeighbour),
    seqid: remembering(asSequence),
    context: remembering(asWords),
    hostGene: remembering(asWords),
  });
  return (hit) => {
    let best = NO_MATCH;
    for (const [key, read] of readers) if (hit[key]) best = Math.min(best, read(hit[key]));
    return best;
  };
}

// "2R:1,000-2,000 (+)", "chr2r:1000..2000", "2R 1000 2000", "2R:1500" or "1000..2000".
const PLACE = new RegExp(
  [
    /^(?:(.+?)(?:\s*:\s*|\s+))?/, // the sequence
    /(\d[\d,]*)/, // the start
    /(?:(?:\s*(?:\.{2,3}|[-\u2010-\u2015\u2026])\s*|\s+)(\d[\d,]*))?/, // the end
    /(?:[\s:]*[([]?[-+\u2212][)\]]?)?$/, // the strand, which is ignored
  ]
    .map((part) => part.source)
    .join(""),
);

function placeReading(query, names, circles) {
  const [, name, first, last] = query.match(PLACE) ?? [];
  if (!name && !last) return null;
  const ends = [first, last ?? first].map((digits) => Number(digits.replaceAll(",", "")));
  const [start, end] = ends.sort((a, b) => a - b);
  const isOn = names.includes(name)
    ? (seqid) => seqid === name
    : (seqid) => !name || chromosome(seqid) === chromosome(name);
  return (hit) => {
    const overlaps = (turn) => hit.start <= end + turn && start + turn <= hit.end;
    const inside = overlaps(0) || overlaps(circles.get(hit.seqid) ?? 0);
    return inside && isOn(hit.seqid) ? EXACT : NO_MATCH;
  };
}

// The sequences in a query, as RNA. A search box turns the line breaks of FASTA into spaces.
function sequencesIn(query) {
  const afterHeader = (record) => {
    const words = record.trim().split(/\s+/).slice(1);
    const tail = words.slice(words.findLastIndex((word) => /[^ACGTUN]/i.test(word)) + 1);
    return tail.slice(Math.max(tail.findIndex((word) => word.length >= SHORTEST_LINE), 0)).join("");
  };
  const texts = query.startsWith(">") ? query.split(">").map(afterHeader) : [query];
  return texts
    .map((text) => text.replace(/[53]\s*['`\u00b4\u2019\u2032]|[\s.\u2010-\u2015-]/g, ""))
    .map((text) => (text.length > SHORTEST_LINE ? text.replace(/\d/g, "") : text))
    .map((text) => text.toUpperCase().replaceAll("T", "U"))
    .filter((text) => /^[ACGUN]+$/.test(text));
}

function basesReading(bases) {
  const complement = { A: "U", C: "G", G: "C", U: "A", N: "N" };
  const reverse = [...bases].map((base) => complement[base]).reverse().join("");
  return (hit) => {
    if (hit.sequence.includes(bases)) {
      const parts = [hit.sequence, hit.seed, hit.mature(0), hit.mature(1)];
      return parts.includes(bases) ? EXACT : HOLDS_BASES;
    }
    if (bases.length < SHORTEST_ARM) return NO_MATCH;
    const sharesArm = (arm) => bases.includes(hit.mature(arm).slice(0, SHORTEST_ARM));
    return sharesArm(0) || sharesArm(1) || hit.sequence.includes(reverse) ? ALIKE : NO_MATCH;
  };
}

// The closeness of each hit that matches.
function search(query, { hits, names, circles }) {
  const sequences = sequencesIn(query);
  const readings = sequences.map(basesReading);
  if (!query.startsWith(">")) {
    readings.push(nameReading(query), placeReading(query, names, circles));
  } else if (!sequences.length) {
    readings.push(nameReading(query.slice(1).trim().split(/\s/)[0]));
  }
  const found = new Map();
  for (const read of readings.filter(Boolean)) {
    const matches = hits.map((hit) => [hit, read(hit)]).filter((x) => x[1] !== NO_MATCH);
    const closer = matches.filter(([, closeness]) => closeness !== ALIKE);
    for (const [hit, closeness] of closer.length ? closer : matches) {
      found.set(hit, Math.min(closeness, found.get(hit) ?? NO_MATCH));
    }
  }
  return found;
}
