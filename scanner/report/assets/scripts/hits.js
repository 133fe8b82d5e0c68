// Unpack the scan. Hits arrive in batches of columns, whose cells are those of the TSV format.

const SIDES = ["5p", "3p"];
const WORDS = ["id", "name", "seqid", "strand", "family", "known", "nearest", "context"];
const NUMBERS = ["rank", "start", "end", "score", "mfe", "copies"];

const asRna = (bases) => bases.replaceAll("T", "U");
const items = (text) => (text ? text.split(",") : []);

// "1-22" or "1-22:300", as a 0-based span and any count.
function span(text) {
  const [start, ...rest] = text.split(/(?<=\d)[-:]/).map(Number);
  return [start - 1, ...rest];
}

// What sorting and searching need of every hit is kept. The rest is read when it is shown.
class Hit {
  constructor(batch, row, scan) {
    this.batch = batch;
    this.row = row;
    for (const key of WORDS) this[key] = this.cell(key);
    for (const key of NUMBERS) this[key] = +this.cell(key);
    this.hostGene = this.cell("host_gene");
    this.label = this.name || this.id;
    this.passes = this.score >= scan.cutoff;
    this.sequenceIndex = scan.order.get(this.seqid);
    this.guide = SIDES.indexOf(this.cell("guide"));
    this.supported = this.cell("supported") === "yes";
    this.readCount = +this.cell("reads_5p") + +this.cell("reads_3p");
  }

  cell(column) {
    return this.batch[column]?.[this.row] ?? "";
  }

  get position() {
    return `${this.seqid}:${this.start}-${this.end}`;
  }

  get sequence() {
    return (this.rna ??= asRna(this.cell("sequence")));
  }

  get structure() {
    return this.cell("structure");
  }

  get arms() {
    return (this.spans ??= items(this.cell("arms")).map(span));
  }

  mature(arm) {
    return this.sequence.slice(...this.arms[arm]);
  }

  get seed() {
    return asRna(this.cell("seed"));
  }

  // The name and the log odds of each term.
  get evidence() {
    const terms = Object.keys(this.batch).filter((x) => x.startsWith("evidence_") && this.cell(x));
    return terms.map((column) => [column.replace("evidence_", ""), +this.cell(column)]);
  }

  get reads() {
    if (!this.cell("supported")) return null;
    const byArm = (name) => SIDES.map((side) => this.cell(`${name}_${side}`));
    return {
      counts: byArm("reads").map(Number),
      precisions: byArm("precision").map(Number),
      byLibrary: byArm("counts").map((text) => items(text).map(Number)),
      loci: +this.cell("read_loci"),
      stacks: items(this.cell("read_stacks")).map(span),
    };
  }
}

function unpack(element) {
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

async function loadScan() {
  const parts = [...document.querySelectorAll(".packed")];
  const [scan, ...batches] = await Promise.all(parts.map(unpack));
  scan.order = new Map(scan.names.map((name, index) => [name, index]));
  scan.circles = new Map(scan.circles);
  scan.countedAs = new Map(scan.countedAs);
  scan.hits = batches.flatMap((batch) => batch.id.map((_, row) => new Hit(batch, row, scan)));
  scan.columns = [...new Set([...scan.columns, ...batches.flatMap(Object.keys)])];
  return scan;
}
