// The report of a cohort: ties its tables to the viewer.

const SIGNIFICANT = DATA.significant;
const MOST_GROUP_TRACKS = 6;

const directionColumn = { label: "Change", key: "direction", format: swatch };
const qColumn = (label, key) => numberColumn(label, key, significance);
const shareColumn = (label, changed, samples) => ({
  label,
  value: (row) => row[changed] / row[samples],
  cell: (row) => `${row[changed]} of ${row[samples]} (${percent(row[changed] / row[samples])})`,
  style: "number",
});

const LISTINGS = {
  peaks: {
    empty: "No focal change recurs more often than chance would give.",
    columns: [
      directionColumn,
      placeColumn,
      { label: "Bands", key: "bands" },
      sizeColumn,
      qColumn("q-value", "q_value"),
      numberColumn("Focal samples", "focal_samples", whole),
      numberColumn("Same ends", "same_ends", percent),
      numberColumn("Frequency", "frequency", percent),
      { label: "Nearest gene", key: "nearest_gene" },
      {
        label: "Genes",
        key: "genes",
        format: orBlank((genes) => genesText(genes.split(","))),
        style: "wide",
      },
    ],
  },
  groups: {
    columns: [
      directionColumn,
      { label: "Kind", key: "kind" },
      { label: "Place", key: "name" },
      { label: "Group", key: "group", style: "name" },
      shareColumn("In the group", "changed", "samples"),
      { label: "Versus", key: "versus", style: "name" },
      shareColumn("In the others", "versus_changed", "versus_samples"),
      qColumn("p-value", "p_value"),
      qColumn("q-value", "q_value"),
    ],
  },
  arms: {
    columns: [
      { label: "Arm", key: "arm", style: "name" },
      numberColumn("Samples", "samples", whole),
      numberColumn("Gained", "gain", percent),
      qColumn("Gain q-value", "gain_q_value"),
      numberColumn("Lost", "loss", percent),
      qColumn("Loss q-value", "loss_q_value"),
      {
        label: "Recurrent",
        value: (arm) => recurrence(arm).join(),
        cell: recurrenceCell,
        style: "wide",
      },
    ],
  },
  samples: {
    columns: [
      { label: "Sample", key: "sample", style: "name" },
      { label: "Group", key: "group" },
      { label: "Sex", key: "sex" },
      numberColumn("Segments", "segments", whole),
      numberColumn("Gained", "gained", percent),
      numberColumn("Lost", "lost", percent),
      numberColumn("Baseline shift", "baseline_shift", twoPlaces),
    ],
  },
};

function recurrence(arm) {
  return Object.keys(DIRECTIONS).filter(
    (direction) => (arm[`${direction}_q_value`] ?? 1) < SIGNIFICANT,
  );
}

function recurrenceCell(arm) {
  const chip = (call) => element("span", { className: `chip ${call}` }, PALETTE.CALL_LABELS[call]);
  return element("span", {}, ...recurrence(arm).map(chip));
}

class CohortReport {
  constructor() {
    this.viewer = new Viewer(byId("canvas"));
    const [peaks, , , samples] = Object.keys(LISTINGS).map((id) => this.list(id));
    const significant = peaks.filter((peak) => peak.q_value < SIGNIFICANT);
    byId("overview").textContent = joined(
      counted(samples.length, "sample"),
      `${counted(significant.length, "peak")} at q < ${SIGNIFICANT}`,
      GENOME.build ?? "no genome build",
    );
    const groups = DATA.groupFrequencies.slice(0, MOST_GROUP_TRACKS);
    const highest = highestShare(...groups.map(([, shares]) => shares));
    this.viewer.setTracks(
      withLandmarks([
        frequencyTrack(
          "Samples with a loss or gain",
          260,
          DATA.frequencies,
          highestShare(DATA.frequencies),
          significant,
        ),
        ...groups.map(([group, shares]) =>
          frequencyTrack(group.slice(0, 16), 110, shares, highest),
        ),
        heatTrack(DATA.levels),
      ]),
    );
    const calls = Object.keys(DIRECTIONS);
    showKey(calls);
    byId("key").append(heatKey());
    attachGestures(this.viewer);
    attachToolbar(this.viewer, () => ({
      title: `Cohort of ${counted(samples.length, "sample")}`,
      calls,
    }));
    attachAddress(this.viewer);
  }

  /** Fill one of the tables, and give its rows. */
  list(id) {
    const { columns, empty } = LISTINGS[id];
    const hasPlaces = "chromosome" in DATA[id];
    const rows = hasPlaces ? GENOME.placeAll(rowsOf(DATA[id])) : rowsOf(DATA[id]);
    const onChoose = (row) => {
      table.mark(row);
      goTo(this.viewer, row);
    };
    const table = new Table(id, {
      meanings: DATA.meanings[id],
      onChoose: hasPlaces ? onChoose : null,
      empty: rows.length ? "Nothing matches." : empty,
    });
    const input = byId(`${id}-filter`);
    input.oninput = () => {
      const matches = textFilter(input.value);
      const texts = (row) => Object.values(row).filter((value) => typeof value === "string");
      table.show(
        columns,
        rows.filter((row) => matches(...texts(row))),
        rows,
      );
    };
    table.show(columns, rows);
    byId(`${id}-section`).hidden = !rows.length && !empty;
    return rows;
  }
}

const REPORT = new CohortReport();
