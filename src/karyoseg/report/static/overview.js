// The table of samples, with each one's QC, its calls along the genome and its main findings.

const STRIP = { width: 240, height: 18 };
const QC_ORDER = ["error", "fail", "warn", "pass"];

/** `open(sample, change)` shows a sample, at one of its changes if that is given. */
function sampleTable(open) {
  const table = new Table("samples", {
    meanings: DATA.meanings.samples,
    onChoose: open,
    empty: "No sample matches.",
  });
  const columns = [
    { label: "Sample", key: "sample", style: "name" },
    { label: "QC", key: "qc", value: ({ qc }) => QC_ORDER.indexOf(qc), cell: qcChip },
    { label: "Sex", key: "sex", format: (sex) => (sex === "undetermined" ? "–" : (sex ?? "")) },
    numberColumn("Noise", "noise", twoPlaces),
    numberColumn("Waves", "waviness", twoPlaces),
    numberColumn("Purity", "purity", percent),
    numberColumn("Ploidy", "ploidy", decimals(1)),
    numberColumn("Altered", "fraction_altered", percent),
    { label: "Genome", value: (sample) => sample.fraction_altered, cell: callStrip },
    {
      label: "Main findings",
      value: (sample) => sample.gains + sample.losses,
      cell: (sample) => findingChips(sample, open),
      style: "wide",
    },
  ];
  const input = byId("sample-filter");
  input.hidden = SAMPLES.length < 2;
  input.oninput = () => {
    const [matches, word] = [textFilter(input.value), input.value.trim().toLowerCase()];
    const chosen = SAMPLES.filter(
      ({ sample, qc, sex }) => matches(sample) || [qc, sex].includes(word),
    );
    table.show(columns, chosen, SAMPLES);
  };
  table.show(columns, SAMPLES);
  return table;
}

function overviewText() {
  const verdicts = {
    pass: "passed QC",
    warn: "with a warning",
    fail: "failed QC",
    error: "without a result",
  };
  const tallies = Object.entries(verdicts).map(([verdict, words]) => {
    const number = SAMPLES.filter(({ qc }) => qc === verdict).length;
    return number && `${whole(number)} ${words}`;
  });
  return joined(counted(SAMPLES.length, "sample"), ...tallies, GENOME.build ?? "no genome build");
}

function qcChip({ qc, qc_reason, failure }) {
  return element("span", { className: `chip ${qc}`, title: failure ?? qc_reason ?? "" }, qc);
}

function callStrip(sample) {
  if (!sample.segments.all.length) return "";
  const [width, height] = [STRIP.width * devicePixelRatio, STRIP.height * devicePixelRatio];
  const canvas = element("canvas", { className: "strip", width, height });
  const context = canvas.getContext("2d");
  const frame = new Frame({ height }, { left: GENOME.left, right: GENOME.right }, width);
  drawCalls(context, frame, sample);
  for (const { right } of GENOME.layout.all)
    context.clearRect(Math.round(frame.x(right)), 0, 1, height);
  return canvas;
}

function findingChips(sample, open) {
  const faint = (text) => element("span", { className: "faint" }, text);
  if (sample.failure) return faint(sample.failure);
  const { main, others } = findingsOf(sample);
  const chips = main.map((change) => {
    const onclick = (event) => {
      event.stopPropagation();
      open(sample, change);
    };
    const title = joined(regionText(change), lengthText(lengthOf(change)));
    return element("button", { className: `chip ${change.call}`, title, onclick }, change.label);
  });
  const rest = main.length ? (others ? `+${whole(others)}` : "") : "No gain or loss";
  const reason = sample.qc_reason ? [element("div", { className: "faint" }, sample.qc_reason)] : [];
  return element("span", {}, ...chips, faint(rest), ...reason);
}
