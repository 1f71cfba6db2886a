// A cohort's tracks: how often each place is gained and lost, its peaks, and every sample's levels.

const DIRECTIONS = { gain: 1, loss: -1 };
const HEAT_SHADES = 255;

/** For each of `width` columns, the value furthest from 0 of the spans that touch it, or NaN. */
function columnExtremes({ left = [], right }, values, frame, width) {
  const columns = new Float32Array(width).fill(NaN);
  const scale = width / (frame.right - frame.left);
  for (let i = 0; i < left.length; i++) {
    const stop = Math.min((right[i] - frame.left) * scale, width);
    for (
      let column = Math.max(Math.floor((left[i] - frame.left) * scale), 0);
      column < stop;
      column++
    ) {
      if (!(Math.abs(columns[column]) > Math.abs(values[i]))) columns[column] = values[i];
    }
  }
  return columns;
}

function highestShare(...tables) {
  const shares = tables.flatMap(({ gain = [], loss = [] }) => [gain, loss].flat());
  return shares.reduce((a, b) => Math.max(a, b), 0.1);
}

function frequencyTrack(label, height, shares, highest, peaks = []) {
  const { gain = [], loss = [] } = shares;
  const limit = highest * 1.04 + (peaks.length ? 0.2 * highest : 0);
  return {
    label,
    height,
    range: () => [-limit, limit],
    tickText: (share) => (Math.abs(share) > 1.001 ? "" : percent(Math.abs(share))),
    draw(context, frame) {
      const width = Math.ceil(frame.width * frame.scale);
      for (const [direction, sign] of Object.entries(DIRECTIONS)) {
        const columns = columnExtremes(shares, shares[direction], frame, width);
        columns.forEach((share, column) => {
          const tall = frame.y(sign * share) - frame.y(0);
          fillBox(
            context,
            PALETTE.CALL_COLOURS[direction],
            column / frame.scale,
            frame.y(0),
            1 / frame.scale,
            tall,
          );
        });
      }
      fillBox(context, PALETTE.INK, 0, frame.y(0) - 0.25, frame.width, 0.5);
      drawPeaks(context, frame, peaks);
    },
    describe(frame, x, y) {
      const direction = y < frame.y(0) ? "gain" : "loss";
      const peak = peaks.find((p) => p.direction === direction && overlaps(p, frame.near(x, 3)));
      const here = frame.near(x, 0.5);
      const [gained, lost] = [gain, loss].map(
        (values) => columnExtremes(shares, values, here, 1)[0],
      );
      if (Number.isNaN(gained)) return null;
      return [
        GENOME.bandName(frame.near(x)) || `chr${GENOME.layout.within(here)[0].chromosome}`,
        `Gained in ${percent(gained)}, lost in ${percent(lost)}`,
        peak && `Peak of ${direction} at ${peak.name}, q = ${significance(peak.q_value)}`,
      ];
    },
  };
}

/** Peaks come strongest first, and so have first claim on the room for names. */
function drawPeaks(context, frame, peaks) {
  const taken = [];
  for (const peak of peaks.filter((other) => overlaps(other, frame))) {
    const sign = DIRECTIONS[peak.direction];
    const [x, width] = frame.extent(peak, 3);
    const colour = PALETTE.CALL_COLOURS[sign > 0 ? "amplification" : "deep_loss"];
    const edge = sign > 0 ? 0 : frame.height;
    fillBox(context, colour, x, edge + sign * 15, width, sign * 5);
    context.font = FONTS.gene;
    const half = context.measureText(peak.name).width / 2 + 4;
    const middle = clamp(x + width / 2, half, frame.width - half);
    const room = { sign, left: middle - half, right: middle + half };
    if (taken.some((other) => other.sign === sign && overlaps(other, room))) continue;
    taken.push(room);
    const face = peak.name === peak.nearest_gene ? FONTS.gene : FONTS.small;
    writeText(context, peak.name, middle, edge + sign * 7, { colour, face });
  }
}

/** `levels` holds a name and `{left, right, log2}` columns for each sample. */
function heatTrack(levels) {
  const image = element("canvas");
  const colours = heatColours();
  const rowAt = (frame, y) =>
    levels[clamp(Math.floor((y / frame.height) * levels.length), 0, levels.length - 1)];
  return {
    label: "Samples",
    height: clamp(levels.length * 8, 40, 220),
    draw(context, frame) {
      const width = Math.ceil(frame.width);
      const data = new ImageData(width, levels.length);
      const pixels = new Uint32Array(data.data.buffer);
      levels.forEach(([, spans], row) => {
        const values = columnExtremes(spans, spans.log2, frame, width);
        for (let column = 0; column < width; column++) {
          const share = (clamp(values[column] / PALETTE.HEAT_LIMIT, -1, 1) + 1) / 2;
          if (share >= 0)
            pixels[row * width + column] = colours[Math.round(share * (HEAT_SHADES - 1))];
        }
      });
      Object.assign(image, { width, height: levels.length })
        .getContext("2d")
        .putImageData(data, 0, 0);
      fillBox(context, PALETTE.NO_DATA, 0, 0, frame.width, frame.height);
      context.imageSmoothingEnabled = levels.length > frame.height * frame.scale;
      context.imageSmoothingQuality = "high";
      context.drawImage(image, 0, 0, frame.width, frame.height);
      for (const { right } of GENOME.layout.within(frame)) {
        fillBox(context, PALETTE.RULE, Math.round(frame.x(right)), 0, 1, frame.height);
      }
    },
    describe(frame, x, y) {
      const [name, spans] = rowAt(frame, y);
      const level = twoPlaces(columnExtremes(spans, spans.log2, frame.near(x, 0.5), 1)[0]);
      return [name, level ? `log₂ ratio ${level}` : "Not measured here"];
    },
  };
}

function heatKey() {
  const scale = element("span", { className: "scale" });
  scale.style.background = `linear-gradient(to right, ${PALETTE.HEAT_COLOURS})`;
  return element("span", {}, `log₂ ratio −${PALETTE.HEAT_LIMIT}`, scale, PALETTE.HEAT_LIMIT);
}

function heatColours() {
  const context = element("canvas", { width: HEAT_SHADES, height: 1 }).getContext("2d");
  const gradient = context.createLinearGradient(0, 0, HEAT_SHADES, 0);
  PALETTE.HEAT_COLOURS.forEach((colour, index, all) =>
    gradient.addColorStop(index / (all.length - 1), colour),
  );
  fillBox(context, gradient, 0, 0, HEAT_SHADES, 1);
  return new Uint32Array(context.getImageData(0, 0, HEAT_SHADES, 1).data.buffer);
}
