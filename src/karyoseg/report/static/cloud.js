// Probes as dots, or as a density image where there are too many to draw one by one.

const MOST_DOTS = 4000;
// While the view moves, a regular sample of this many probes stands for the rest.
const MOST_WHILE_MOVING = 150_000;
const SHADES = 255;
const CALLS = Object.keys(PALETTE.CALL_LABELS);

const rgb = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const sketch = element("canvas");

/** `probes.kinds` indexes CALLS. Values past the frame's range sit at its edge. */
function drawCloud(context, frame, probes, values) {
  const [first, stop] = probeRange(probes, frame);
  if (stop - first <= MOST_DOTS) drawDots(context, frame, probes, values, first, stop);
  else drawDensity(context, frame, probes, values, first, stop);
}

function drawDots(context, frame, { x, kinds }, values, first, stop) {
  const radius = clamp(4.6 - 0.92 * Math.log10(stop - first), 1.25, 3.2);
  for (let i = first; i < stop; i++) {
    if (Number.isNaN(values[i])) continue;
    if (i === first || kinds[i] !== kinds[i - 1] || Number.isNaN(values[i - 1])) {
      context.fillStyle = PALETTE.PROBE_COLOURS[CALLS[kinds[i]]];
    }
    context.beginPath();
    context.arc(
      frame.x(x[i]),
      clamp(frame.y(values[i]), radius, frame.height - radius),
      radius,
      0,
      2 * Math.PI,
    );
    context.fill();
  }
}

function drawDensity(context, frame, probes, values, first, stop) {
  const scale = frame.moving ? 1 : frame.scale;
  const [width, height] = [Math.ceil(frame.width * scale), Math.ceil(frame.height * scale)];
  const stride = frame.moving ? Math.ceil((stop - first) / MOST_WHILE_MOVING) : 1;
  const size = Math.round(scale * (stop - first < 200_000 || stride > 1 ? 2 : 1));
  const counts = new Uint32Array(width * height);
  const kinds = new Uint8Array(width * height);
  const { left, high } = frame;
  const [across, down] = [scale / frame.basesPerPixel, height / (high - frame.low)];
  // Starting at a multiple of the stride keeps the same probes in the sample as the view pans.
  for (let i = Math.ceil(first / stride) * stride; i < stop; i += stride) {
    if (Number.isNaN(values[i])) continue;
    const column = clamp((probes.x[i] - left) * across - (size - 1) / 2, 0, width - size) | 0;
    const row = clamp((high - values[i]) * down - (size - 1) / 2, 0, height - size) | 0;
    for (let line = row; line < row + size; line++) {
      for (let pixel = line * width + column, end = pixel + size; pixel < end; pixel++) {
        counts[pixel]++;
        kinds[pixel] = probes.kinds[i];
      }
    }
  }
  Object.assign(sketch, { width, height });
  sketch.getContext("2d").putImageData(shadeCounts(counts, kinds, width, height), 0, 0);
  context.drawImage(sketch, 0, 0, width / scale, height / scale);
}

/** Opacity rises with the count, to full in the densest fifth of the cloud. */
function shadeCounts(counts, kinds, width, height) {
  const sample = [];
  for (let pixel = 0; pixel < counts.length; pixel += 101)
    if (counts[pixel]) sample.push(counts[pixel]);
  const full = clamp(sample.sort((a, b) => a - b)[Math.floor(sample.length * 0.8)] ?? 0, 3, SHADES);
  const table = new Uint8ClampedArray(CALLS.length * (full + 1) * 4);
  CALLS.forEach((call, kind) => {
    const colour = rgb(PALETTE.PROBE_COLOURS[call]);
    for (let count = 1; count <= full; count++) {
      table.set(
        [...colour, 255 * Math.max(Math.sqrt(count / full), 0.25)],
        (kind * (full + 1) + count) * 4,
      );
    }
  });
  const image = new ImageData(width, height);
  const [pixels, colours] = [new Uint32Array(image.data.buffer), new Uint32Array(table.buffer)];
  for (let pixel = 0; pixel < counts.length; pixel++) {
    if (counts[pixel])
      pixels[pixel] = colours[kinds[pixel] * (full + 1) + Math.min(counts[pixel], full)];
  }
  return image;
}
