// From what the reader types to a span. It takes the forms that genome/regions.py takes.

class SearchError extends Error {}

const POSITION = String.raw`([0-9][0-9,]*(?:\.[0-9]+)?) *([km]?)(?:bp?)?`;
const RANGE = new RegExp(`^(.+): *${POSITION}(?: *(?:[-_–]|\\.\\.) *${POSITION})?$`, "i");
const BAND = String.raw`[pq](?:[0-9]+(?:\.[0-9]+)?)?`;
const BANDS = new RegExp(`^((?:chr)?(?:[0-9]+|[XYZW]))(${BAND})(?:-?(${BAND}))?$`, "i");

/** The span that the text names. A gene's has its `gene`. Throws a SearchError for the reader. */
function locate(text) {
  const region = findChromosome(text) ?? findGene(text) ?? findRange(text) ?? findBands(text);
  if (!region) throw new SearchError(`Nothing is named “${text}”. ${searchAdvice(text)}`);
  if (!GENOME.place(region)) {
    throw new SearchError(`${text} is on chromosome ${region.chromosome}, outside the data.`);
  }
  return region;
}

function suggestGenes(text) {
  const start = text.trim().toUpperCase();
  if (start.length < 2) return [];
  const names = GENOME.genes.all
    .map((g) => g.gene)
    .filter((n) => n.toUpperCase().startsWith(start));
  return [...new Set(names)].sort((a, b) => a.length - b.length || a.localeCompare(b)).slice(0, 8);
}

function searchAdvice(text) {
  const near = suggestGenes(text).slice(0, 3);
  if (near.length) return `Did you mean ${near.join(" or ")}?`;
  const lacking = GENOME.knownGenes.length
    ? ""
    : " No genes are known: run with --genome or --genes.";
  return `Try ${searchExamples().join(", ")}.${lacking}`;
}

/** Things to search for that exist in this report. */
function searchExamples() {
  const home = GENOME.chromosomes.get("8") ?? GENOME.layout.all[0];
  if (!home) return ["a chromosome"];
  const [unit, size] = baseUnit(lengthOf(home) / 20);
  const at = (share) => Math.round((home.start + lengthOf(home) * share) / size);
  const genes = GENOME.geneNames(home);
  return [
    genes.includes("MYC") ? "MYC" : genes[0],
    GENOME.bandName({ left: home.right - 1, right: home.right }).split(".")[0],
    `${home.chromosome}:${at(0.8)}-${at(0.9)}${unit}`,
  ].filter(Boolean);
}

function chromosomeName(label) {
  const name = label.trim().replace(/^chr(?:om(?:osome)?)?[ _]?(?=.)/i, "");
  const known = [...GENOME.chromosomes.keys()];
  return known.find((other) => other.toUpperCase() === name.toUpperCase()) ?? name.toUpperCase();
}

function findChromosome(text) {
  const chromosome = chromosomeName(text);
  const unmeasured = GENOME.knownBands.find((band) => band.chromosome === chromosome);
  return GENOME.chromosomes.get(chromosome) ?? unmeasured;
}

function findGene(text) {
  const name = text.toUpperCase();
  const found = GENOME.knownGenes.filter((gene) => gene.gene.toUpperCase() === name);
  return found.find((gene) => GENOME.place(gene)) ?? found[0];
}

function findRange(text) {
  const match = RANGE.exec(text);
  if (!match) return null;
  const [, label, first, firstUnit, last = first, lastUnit = firstUnit] = match;
  const bases = (number, unit) =>
    Math.round(number.replaceAll(",", "") * { "": 1, k: 1e3, m: 1e6 }[unit.toLowerCase()]);
  const [start, end] = [bases(first, firstUnit || lastUnit), bases(last, lastUnit)];
  if (start > end) throw new SearchError(`${text} ends before it starts.`);
  return { chromosome: chromosomeName(label), start, end };
}

function findBands(text) {
  const match = BANDS.exec(text);
  if (!match) return null;
  if (!GENOME.knownBands.length) {
    throw new SearchError("No bands are known: run with --genome or --bands.");
  }
  const chromosome = chromosomeName(match[1]);
  const own = GENOME.knownBands.filter((band) => band.chromosome === chromosome);
  const names = match.slice(2).filter(Boolean);
  const found = names.map((name) => own.filter(({ band }) => band.startsWith(name.toLowerCase())));
  if (found.some((bands) => !bands.length)) return null;
  const edges = found.flat().flatMap((band) => [band.start, band.end]);
  return { chromosome, start: Math.min(...edges), end: Math.max(...edges) };
}
