// The table of calls, and its filters.

const CALL_COLUMNS = [
  { label: "Call", key: "call", value: ({ call }) => CALLS.indexOf(call), cell: callCell },
  { ...placeColumn, cell: positionCell },
  { label: "Bands", key: "bands" },
  sizeColumn,
  numberColumn("Probes", "probes", whole),
  numberColumn("log₂ ratio", "log2", twoPlaces),
  { ...numberColumn("Copies", "copy_number"), cell: copiesText },
  numberColumn("Cells", "cell_fraction", percent),
  numberColumn("Probability", "probability", twoPlaces),
  { label: "Known regions", key: "regions" },
];
const SAMPLE_COLUMN = { label: "Sample", value: ({ owner }) => owner.sample, style: "name" };
const GENE_COLUMN = {
  label: "Genes",
  value: (segment) => GENOME.genes.within(segment).length,
  cell: (segment) => genesText(GENOME.geneNames(segment)),
  style: "wide",
};

function callCell(segment) {
  return element("span", { className: `swatch ${segment.kind}` }, callText(segment));
}

function positionCell(segment) {
  const interval = (end) =>
    segment[`${end}_low`] != null &&
    `${end} ${whole(segment[`${end}_low`])} to ${whole(segment[`${end}_high`])}`;
  const intervals = joined(interval("start"), interval("end"));
  return element(
    "span",
    { title: intervals && `95% intervals: ${intervals}` },
    regionText(segment),
  );
}

class CallList {
  constructor(viewer, open) {
    this.viewer = viewer;
    this.fields = byId("call-filters").elements;
    this.table = new Table("calls", {
      meanings: DATA.meanings.calls,
      empty: "No call matches.",
      onChoose: (segment) => {
        this.table.mark(segment);
        open(segment.owner, segment);
      },
    });
    this.fields.call.append(...CALLS.map((call) => new Option(PALETTE.CALL_LABELS[call], call)));
    byId("all-samples").hidden = SAMPLES.length < 2;
    byId("call-filters").oninput = () => this.refresh();
    byId("call-filters").onsubmit = (event) => event.preventDefault();
    viewer.addEventListener("rest", () => this.fields.inView.checked && this.refresh());
  }

  setSample(sample) {
    this.sample = sample;
    if (!this.fields.allSamples.checked) this.refresh();
  }

  refresh() {
    const { call, size, text, inView, allSamples } = this.fields;
    const everything = (allSamples.checked ? SAMPLES : [this.sample]).flatMap(
      (s) => s.segments.all,
    );
    const all = ["segments", "neutral"].includes(call.value)
      ? everything
      : everything.filter(isChange);
    const [kind, least] = [CALLS.includes(call.value) && call.value, Number(size.value)];
    const matches = callFilter(text.value.trim());
    const rows = all.filter(
      (segment) =>
        (!kind || segment.call === kind) &&
        lengthOf(segment) >= least &&
        (!inView.checked || overlaps(segment, this.viewer.view)) &&
        matches(segment),
    );
    const columns = [
      ...(allSamples.checked ? [SAMPLE_COLUMN] : []),
      ...CALL_COLUMNS,
      ...(GENOME.genes.all.length ? [GENE_COLUMN] : []),
    ];
    this.table.empty = all.length
      ? "No call matches the filters."
      : "No gain, loss or LOH was called.";
    this.table.show(columns, rows, all);
  }
}

/** Calls that overlap the place that the text names; failing that, those that hold the text. */
function callFilter(text) {
  try {
    const place = locate(text);
    return (segment) => overlaps(segment, place);
  } catch (error) {
    if (!(error instanceof SearchError)) throw error;
    const matches = textFilter(text);
    return ({ owner, call, regions }) => matches(owner.sample, PALETTE.CALL_LABELS[call], regions);
  }
}
