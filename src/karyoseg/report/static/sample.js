// One sample of a run: its row of samples.tsv, and its segments, parsed when first needed.

const isChange = (segment) => segment.kind !== "neutral";
const callText = ({ call, kind }) =>
  PALETTE.CALL_LABELS[call] + (call === kind ? "" : ", below the size filters");

class Sample {
  #segments;

  constructor(row, index) {
    Object.assign(this, row, { index });
  }

  get segments() {
    if (!this.#segments) {
      const rows = GENOME.placeAll(rowsOf(readBlock(`calls-${this.index}`)));
      for (const row of rows) {
        row.owner = this;
        row.bands = GENOME.bandName(row) || null;
        // The call to colour it by: changes that the size filters left out are not coloured.
        row.kind = row.reported ? row.call : "neutral";
      }
      this.#segments = new SpanIndex(rows);
    }
    return this.#segments;
  }

  /** The kinds of call that it has, in the order of the key. */
  get calls() {
    return CALLS.filter((call) => this.segments.all.some((segment) => segment.kind === call));
  }

  get facts() {
    return joined(
      this.probes != null && counted(this.probes, "probe"),
      this.sex !== "undetermined" && this.sex,
      this.purity != null && `purity ${percent(this.purity)}`,
      this.ploidy != null && `ploidy ${twoPlaces(this.ploidy)}`,
      this.fraction_homozygous > 0 && `${percent(this.fraction_homozygous)} homozygous`,
      this.noise != null && `noise ${twoPlaces(this.noise)}`,
    );
  }

  /** Its probes, each with the `kind` of call that it lies in. */
  async loadProbes() {
    const probes = await loadProbes(this);
    probes.kinds = new Uint8Array(probes.x.length).fill(CALLS.indexOf("neutral"));
    for (const segment of this.segments.all) {
      probes.kinds.fill(CALLS.indexOf(segment.kind), ...probeRange(probes, segment));
    }
    return probes;
  }
}

const SAMPLES = rowsOf(DATA.samples).map((row, index) => new Sample(row, index));

/** Such as `3 (2+1)`. */
function copiesText({ copy_number, major, minor }) {
  return whole(copy_number) + (minor == null ? "" : ` (${major}+${minor})`);
}
