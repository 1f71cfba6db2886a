// The few changes of a sample that are worth naming beside it.

const MOST_FINDINGS = 6;
// Focal findings leave room for the largest broad ones.
const MOST_FOCAL = 4;
// A change that covers this share of a chromosome's or arm's measured length is named after it.
const NEARLY_ALL = 0.9;
// A focal change is put first only if its call is at least this probable.
const LIKELY = 0.5;
// Copy-neutral LOH ranks with a change of this log2 ratio.
const LOH_HEIGHT = 0.3;
const FINDING_WORDS = {
  deep_loss: "Deep loss",
  loss: "Loss",
  cnloh: "LOH",
  gain: "Gain",
  amplification: "Amp",
};

/** The main findings: named regions, the strongest focal changes, then the largest of the rest. */
function findingsOf(sample) {
  const changes = mergedChanges(sample);
  const focal = changes
    .filter(({ call, peak }) => peak > 0 && (call === "amplification" || call === "deep_loss"))
    .sort((a, b) => b.peak - a.peak);
  const named = changes.filter((change) => change.regions);
  const largest = changes.toSorted((a, b) => b.area - a.area);
  const main = [...new Set([...named, ...focal.slice(0, MOST_FOCAL), ...largest])].slice(
    0,
    MOST_FINDINGS,
  );
  for (const change of main)
    change.label = `${FINDING_WORDS[change.call]} ${placeName(sample, change)}`;
  return { main, others: changes.length - main.length };
}

/** Neighbouring segments with the same call count as one change. */
function mergedChanges(sample) {
  // In a doubled genome nearly all is gained, and what departs from its usual level is the news.
  const usual = medianLevel(sample.segments.all);
  const runs = [];
  for (const { chromosome, start, end, left, right, ...segment } of sample.segments.all) {
    const { kind: call, log2, probes, probability, regions } = segment;
    if (runs.at(-1)?.call !== call || runs.at(-1).chromosome !== chromosome) {
      runs.push({ chromosome, start, left, call, peak: 0, area: 0 });
    }
    const run = Object.assign(runs.at(-1), { end, right });
    if (!(probability < LIKELY)) run.peak = Math.max(run.peak, Math.abs(log2) * Math.log1p(probes));
    run.area += (right - left) * (call === "cnloh" ? LOH_HEIGHT : Math.abs(log2 - usual));
    run.regions ??= regions;
  }
  return runs.filter(({ call }) => call !== "neutral");
}

function medianLevel(segments) {
  let rest = segments.reduce((sum, { probes }) => sum + probes, 0) / 2;
  return segments.toSorted((a, b) => a.log2 - b.log2).find(({ probes }) => (rest -= probes) <= 0)
    ?.log2;
}

function placeName(sample, change) {
  const home = GENOME.chromosomes.get(change.chromosome);
  const bands = GENOME.bands.within(home);
  const arms = ["p", "q"].flatMap((arm) => {
    const own = bands.filter(({ band }) => band.startsWith(arm));
    return own.length
      ? { name: change.chromosome + arm, left: own[0].left, right: own.at(-1).right }
      : [];
  });
  const wholePart = [{ ...home, name: `chr${change.chromosome}` }, ...arms].find((part) =>
    isNearly(change, part, sample),
  );
  if (wholePart) return wholePart.name;
  const genes = GENOME.geneNames(change);
  const [unit, size] = baseUnit(change.end / 10);
  const ends = new Set([change.start, change.end].map((position) => whole(position / size)));
  const place = GENOME.bandName(change) || `${change.chromosome}:${[...ends].join("–")} ${unit}`;
  const detail = change.regions
    ? someOf(change.regions.split("; "), 2)
    : genes.length <= 2 && genes.join(", ");
  return detail ? `${place} (${detail})` : place;
}

function isNearly(change, part, sample) {
  const measured = sample.segments.within(part);
  if (!measured.length) return false;
  const [left, right] = [
    Math.max(measured[0].left, part.left),
    Math.min(measured.at(-1).right, part.right),
  ];
  const shared = Math.min(right, change.right) - Math.max(left, change.left);
  return shared >= NEARLY_ALL * Math.max(right - left, lengthOf(change));
}
