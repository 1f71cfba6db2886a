// One sample's tracks: log2 ratios, B-allele frequencies, copies and calls.

// In a whole genome, a deleted Y or one deep loss must not flatten all the rest.
const GENOME_RANGE = [-2.5, 4];
const MOST_COPIES = 8;
const HOVER_PIXELS = 6;

/** `probes` is null while they load, or if they cannot be had. */
function sampleTracks(sample, probes) {
  const has = (column) => sample.segments.all.some((segment) => segment[column] != null);
  return withLandmarks([
    log2Track(sample, probes),
    ...(probes?.baf || has("baf") ? [bafTrack(sample, probes)] : []),
    ...(has("minor") ? [copiesTrack(sample)] : []),
    callsTrack(sample),
  ]);
}

function log2Track(sample, probes) {
  const levelsIn = (span) => sample.segments.within(span).map((segment) => segment.log2);
  const usual = [-0.8, 0.8, ...tails(probes?.log2 ?? []), ...levelsIn(GENOME)];
  const [least, most] = extremes(usual.map((value) => clamp(value, ...GENOME_RANGE)));
  return {
    label: "log₂ ratio",
    height: 220,
    range(view) {
      const [low, high] = extremes([least, most, ...(GENOME.regionOf(view) ? levelsIn(view) : [])]);
      return [low - (high - low) * 0.07, high + (high - low) * 0.07];
    },
    draw(context, frame) {
      if (probes) drawCloud(context, frame, probes, probes.log2);
      fillBox(context, PALETTE.MUTED, 0, frame.y(0) - 0.25, frame.width, 0.5);
      drawLevels(context, frame, sample, (segment) => [segment.log2], 3);
    },
    describe: (frame, x, y) =>
      describeProbe(frame, x, y, probes, probes?.log2) ?? describeSegment(frame, x, sample),
  };
}

function bafTrack(sample, probes) {
  return {
    label: "BAF",
    height: 120,
    leastStep: 0.5,
    range: () => [-0.05, 1.05],
    draw(context, frame) {
      if (probes?.baf) drawCloud(context, frame, probes, probes.baf);
      drawLevels(context, frame, sample, ({ baf }) => (baf == null ? [] : [baf, 1 - baf]), 2);
    },
    describe: (frame, x, y) =>
      describeProbe(frame, x, y, probes, probes?.baf) ?? describeSegment(frame, x, sample),
  };
}

function copiesTrack(sample) {
  const most = clamp(
    extremes(sample.segments.all.map((s) => s.copy_number ?? 0))[1],
    3,
    MOST_COPIES,
  );
  // The two lines part slightly, so that both show when they are equal.
  const shifted = (copies, shift) => (copies == null ? [] : [copies + shift]);
  return {
    label: "Copies",
    height: 84,
    leastStep: 1,
    range: () => [-0.6, most + 0.6],
    draw(context, frame) {
      for (let copies = 0; copies <= most; copies++) {
        fillBox(context, PALETTE.RULE, 0, frame.y(copies) - 0.25, frame.width, 0.5);
      }
      drawLevels(
        context,
        frame,
        sample,
        (s) => shifted(s.minor, -0.1),
        2,
        PALETTE.PROBE_COLOURS.neutral,
      );
      drawLevels(context, frame, sample, (s) => shifted(s.copy_number, 0.1), 3);
    },
    describe: (frame, x) => describeSegment(frame, x, sample),
  };
}

function callsTrack(sample) {
  return {
    label: "Calls",
    height: 16,
    draw(context, frame) {
      drawCalls(context, frame, sample);
      for (const segment of sample.segments.within(frame).filter(isChange)) {
        const [x, width] = frame.extent(segment);
        const text = joined(
          callText(segment),
          segment.copy_number != null && `copy number ${copiesText(segment)}`,
        );
        if (width > 40 && context.measureText(text).width + 8 < width) {
          writeText(context, text, x + width / 2, frame.height / 2, { colour: "white" });
        }
      }
    },
    describe: (frame, x) => describeSegment(frame, x, sample),
  };
}

/** Short changes come last, so that nothing hides them. */
function inDrawingOrder(segments) {
  return segments.sort((a, b) => isChange(a) - isChange(b) || lengthOf(b) - lengthOf(a));
}

function drawCalls(context, frame, sample) {
  for (const segment of inDrawingOrder(sample.segments.within(frame))) {
    const [x, width] = frame.extent(segment, isChange(segment) ? 1 : 0);
    const colour = isChange(segment) ? PALETTE.CALL_COLOURS[segment.kind] : PALETTE.NO_DATA;
    fillBox(context, colour, x, 0, width, frame.height);
  }
}

function drawLevels(context, frame, sample, levelsOf, thickness, colour) {
  const lines = inDrawingOrder(sample.segments.within(frame)).flatMap((segment) =>
    levelsOf(segment).map((level) => {
      const top = frame.snapped(frame.y(level) - thickness / 2);
      return [segment.kind, clamp(top, 0, frame.height - thickness), ...frame.extent(segment, 3)];
    }),
  );
  // A white rim lifts each line off probes of its own colour.
  for (const [, y, x, width] of lines) fillBox(context, "#fffb", x, y - 1, width, thickness + 2);
  for (const [kind, y, x, width] of lines) {
    fillBox(context, colour ?? PALETTE.CALL_COLOURS[kind], x, y, width, thickness);
  }
}

function describeSegment(frame, x, sample) {
  const segment = inDrawingOrder(sample.segments.within(frame.near(x, 2))).at(-1);
  if (!segment) return null;
  const { log2, standard_error: error, probes, probability, cell_fraction: cells } = segment;
  return [
    joined(callText(segment), segment.bands),
    regionText(segment),
    joined(lengthText(lengthOf(segment)), counted(probes, "probe")),
    `log₂ ratio ${twoPlaces(log2)}${error == null ? "" : ` ± ${twoPlaces(error)}`}`,
    joined(
      segment.copy_number != null && `Copies ${copiesText(segment)}`,
      cells != null && `in ${percent(cells)} of cells`,
      probability != null && `probability ${twoPlaces(probability)}`,
    ),
    segment.regions,
  ];
}

/** The probe under the pointer, when probes are drawn singly. */
function describeProbe(frame, x, y, probes, values) {
  if (!values) return null;
  const [firstShown, stopShown] = probeRange(probes, frame);
  if (stopShown - firstShown > MOST_DOTS) return null;
  const [first, stop] = probeRange(probes, frame.near(x, HOVER_PIXELS));
  let [nearest, least] = [null, HOVER_PIXELS];
  for (let i = first; i < stop; i++) {
    const distance = Math.hypot(
      frame.x(probes.x[i]) - x,
      clamp(frame.y(values[i]), 0, frame.height) - y,
    );
    if (distance < least) [nearest, least] = [i, distance];
  }
  if (nearest == null) return null;
  const left = Math.floor(probes.x[nearest]);
  const { chromosome, start } = GENOME.regionOf({ left, right: left + 1 });
  const [log2, baf] = [decimals(3)(probes.log2[nearest]), twoPlaces(probes.baf?.[nearest])];
  return [
    `Probe at chr${chromosome}:${whole(start)}`,
    log2 && `log₂ ratio ${log2}`,
    baf && `BAF ${baf}`,
  ];
}

function extremes(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

/** The values below and above which one probe in a thousand lies. */
function tails(values) {
  const sample = [];
  const stride = Math.ceil(values.length / 20_000);
  for (let i = 0; i < values.length; i += stride)
    if (!Number.isNaN(values[i])) sample.push(values[i]);
  const sorted = Float32Array.from(sample).sort();
  return sorted.length
    ? [0.001, 0.999].map((share) => sorted[Math.floor(sorted.length * share)])
    : [];
}
