// The report of a run: ties the samples, the viewer and the calls together.

// The least flank beside a call or gene, in mean gaps between the sample's probes.
const FLANK_PROBES = 40;

class RunReport {
  constructor() {
    byId("overview").textContent = overviewText();
    const open = (sample, change) => this.open(sample, change);
    this.samples = sampleTable(open);
    const measured = SAMPLES.find((sample) => sample.segments.all.length);
    if (!measured) {
      byId("browser").hidden = byId("calls-section").hidden = true;
      return;
    }
    this.viewer = new Viewer(byId("canvas"));
    this.calls = new CallList(this.viewer, open);
    attachGestures(this.viewer);
    attachToolbar(this.viewer, () => ({ title: this.sample.sample, calls: this.sample.calls }));
    attachAddress(this.viewer, {
      get: () => ({ sample: this.sample.sample }),
      set: (fields) =>
        this.select(SAMPLES.find((s) => s.sample === fields.get("sample")) ?? measured),
    });
    byId("stepper").hidden = SAMPLES.length < 2;
    byId("previous").onclick = () => this.step(-1);
    byId("next").onclick = () => this.step(1);
  }

  /** Show a sample at a change, or else at the place already in view. */
  open(sample, change) {
    if (!this.viewer) return;
    this.select(sample);
    if (change) return goTo(this.viewer, change);
    this.viewer.jump(this.viewer.view, this.viewer.marked?.gene ? this.viewer.marked : null);
    byId("browser").scrollIntoView({ block: "nearest" });
  }

  /** Go to the next or previous sample, in the table's present order. */
  step(direction) {
    const { rows } = this.samples;
    if (rows.length) this.open(rows.at((rows.indexOf(this.sample) + direction) % rows.length));
  }

  async select(sample) {
    if (sample === this.sample) return;
    this.sample = sample;
    this.samples.mark(sample);
    this.calls.setSample(sample);
    byId("sample-name").textContent = sample.sample;
    byId("sample-facts").replaceChildren(qcChip(sample), " ", sample.facts);
    byId("sample-notes").textContent = [
      sample.qc_reason && `QC: ${sample.qc_reason}.`,
      sample.notes && `Notes: ${sample.notes}.`,
    ]
      .filter(Boolean)
      .join(" ");
    say(byId("sample-message"), sample.failure && `This sample has no result: ${sample.failure}`);
    showKey(sample.calls);
    if (sample.probes)
      this.viewer.flank = (FLANK_PROBES * (GENOME.right - GENOME.left)) / sample.probes;
    this.viewer.setTracks(sampleTracks(sample, null));
    byId("browser").ariaBusy = true;
    const probes = sample.failure ? null : await sample.loadProbes().catch((error) => error);
    if (sample !== this.sample) return;
    if (probes instanceof Error) say(byId("sample-message"), probes.message);
    else this.viewer.setTracks(sampleTracks(sample, probes));
    byId("browser").ariaBusy = false;
  }
}

const REPORT = new RunReport();
