// Chromosomes laid end to end on one axis, as in plots/axis.py, with their bands and genes.
// A span is anything with `left` and `right` on that axis; `right` is just past its last base.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const overlaps = (a, b) => a.left < b.right && b.left < a.right;

/** The first index below `length` at which `reached` holds, or `length`. */
function firstIndex(length, reached) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Spans that can be asked quickly for those that overlap another. */
class SpanIndex {
  constructor(spans) {
    this.all = spans.toSorted((a, b) => a.left - b.left);
    let furthest = -Infinity;
    this.reach = this.all.map((span) => (furthest = Math.max(furthest, span.right)));
  }

  within({ left, right }) {
    const first = firstIndex(this.all.length, (i) => this.reach[i] > left);
    const stop = firstIndex(this.all.length, (i) => this.all[i].left >= right);
    return this.all.slice(first, stop).filter((span) => span.right > left);
  }
}

class Genome {
  constructor({ build, regions, bands, genes }) {
    this.build = build;
    this.left = this.right = regions[0]?.[1] ?? 0;
    this.chromosomes = new Map();
    for (const [chromosome, start, end] of regions) {
      const left = this.right;
      this.right += end - start + 1;
      const placed = { chromosome, start, end, left, right: this.right, shift: left - start };
      this.chromosomes.set(chromosome, placed);
    }
    this.layout = new SpanIndex([...this.chromosomes.values()]);
    this.knownBands = rowsOf(bands);
    this.knownGenes = rowsOf(genes);
    this.bands = new SpanIndex(this.placeAll(this.knownBands));
    this.genes = new SpanIndex(this.placeAll(this.knownGenes));
  }

  /** Give a `chromosome start end` object its span. Null if it is off the axis. */
  place(region) {
    const home = this.chromosomes.get(region.chromosome);
    if (!home || region.end < home.start || region.start > home.end) return null;
    region.left = Math.max(region.start, home.start) + home.shift;
    region.right = Math.min(region.end, home.end) + home.shift + 1;
    return region;
  }

  placeAll(regions) {
    return regions.filter((region) => this.place(region));
  }

  /** The `chromosome start end` of a span, or null if it covers several chromosomes. */
  regionOf(span) {
    const [home, another] = this.layout.within(span);
    if (!home || another) return null;
    const [start, end] = [Math.round(span.left), Math.round(span.right) - 1];
    return { chromosome: home.chromosome, start: start - home.shift, end: end - home.shift };
  }

  /** The genes in a span, with the unnamed and non-coding ones last. */
  rankedGenes(span) {
    return this.genes.within(span).sort((a, b) => a.minor - b.minor);
  }

  geneNames(span) {
    return [...new Set(this.rankedGenes(span).map((gene) => gene.gene))];
  }

  /** Such as `7q21.1q36.3`; empty without bands. */
  bandName(span) {
    const bands = this.bands.within(span);
    if (!bands.length) return "";
    return bands[0].chromosome + bands[0].band + (bands.length > 1 ? bands.at(-1).band : "");
  }
}

const GENOME = new Genome(DATA.genome);
