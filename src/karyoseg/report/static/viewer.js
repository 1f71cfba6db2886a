// A stack of tracks on one canvas, all showing the same span of the genome.
//
// A track has a `height` and `draw(context, frame)`. It may have a `label`, a `range(view)` of
// values that gives it a vertical scale, a `tickText(value)`, and `describe(frame, x, y)`, which
// gives the lines of a tooltip. The viewer emits `move` when the view changes, and `rest` after.

const GUTTER = 58;
const TRACK_GAP = 11;
const NARROWEST_VIEW = 50;
const REST_MILLISECONDS = 140;
const PICTURE_SCALE = 3;

const font = (size, style = "") =>
  `${style} ${size}px ${getComputedStyle(document.body).fontFamily}`;
const FONTS = {
  plain: font(12),
  small: font(11),
  gene: font(11, "italic"),
  title: font(16, "bold"),
};

function writeText(
  context,
  text,
  x,
  y,
  { align = "center", colour = PALETTE.INK, face = FONTS.small } = {},
) {
  Object.assign(context, {
    font: face,
    fillStyle: colour,
    textAlign: align,
    textBaseline: "middle",
  });
  context.fillText(text, x, y);
}

function fillBox(context, colour, x, y, width, height) {
  context.fillStyle = colour;
  context.fillRect(x, y, width, height);
}

/** Multiples of a round step, at most `most` of them, from `low` to `high`. */
function roundTicks(low, high, most, leastStep = 0) {
  const rough = Math.max((high - low) / most, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return { step, ticks: Array.from({ length }, (_, index) => (first + index) * step) };
}

/** What a track draws into: its size in CSS pixels, and the maps from data to pixels. */
class Frame {
  constructor(track, view, width, { scale = 1, moving = false } = {}) {
    Object.assign(this, view, { width, scale, moving, height: track.height });
    [this.low, this.high] = track.range?.(view) ?? [0, 1];
    this.basesPerPixel = (view.right - view.left) / width;
  }

  x(position) {
    return (position - this.left) / this.basesPerPixel;
  }

  y(value) {
    return ((this.high - value) / (this.high - this.low)) * this.height;
  }

  /** The span within `reach` pixels of x. */
  near(x, reach = 0.01) {
    const at = (pixel) => this.left + pixel * this.basesPerPixel;
    return { left: at(x - reach), right: at(x + reach) };
  }

  /** A span's x and width, cut to the frame and never too thin to see. */
  extent(span, least = 1) {
    const [left, right] = [
      Math.max(this.x(span.left), 0),
      Math.min(this.x(span.right), this.width),
    ];
    const width = Math.max(right - left, least);
    const x = (left + right - width) / 2;
    return [this.snapped(x), this.snapped(x + width) - this.snapped(x)];
  }

  /** The nearest edge of a device pixel, where boxes meet without a seam. */
  snapped(pixels) {
    return Math.round(pixels * this.scale) / this.scale;
  }
}

class Viewer extends EventTarget {
  constructor(canvas) {
    super();
    this.canvas = canvas;
    this.tracks = [];
    this.view = { left: GENOME.left, right: GENOME.right };
    this.marked = null;
    // The least that `focus` shows on each side of a span.
    this.flank = 2_000_000;
    new ResizeObserver(() => this.redraw()).observe(canvas.parentElement);
  }

  get width() {
    return Math.max(this.canvas.clientWidth - GUTTER - 2, 50);
  }

  get height() {
    return this.tracks.reduce((sum, track) => sum + track.height + TRACK_GAP, 0);
  }

  get showsAll() {
    return this.view.right - this.view.left >= GENOME.right - GENOME.left;
  }

  setTracks(tracks) {
    this.tracks = tracks;
    this.canvas.style.height = `${this.height}px`;
    this.redraw();
  }

  /** Go to a new place, which the browser's Back button returns from. */
  jump(span, marked = null) {
    this.marked = marked;
    this.dispatchEvent(new Event("jump"));
    this.move(span);
  }

  /** Go to a span with its surroundings, and mark it. */
  focus(span) {
    this.jump(this.around(span), span);
  }

  /** A span with its surroundings, within its chromosome. */
  around(span) {
    const home = GENOME.chromosomes.get(span.chromosome);
    const flank = Math.max((span.right - span.left) / 2, this.flank);
    const left = Math.max(span.left - flank, home.left);
    return { left, right: Math.min(span.right + flank, home.right) };
  }

  move({ left, right }) {
    const size = Math.min(
      Math.max(Math.round(right - left), NARROWEST_VIEW),
      GENOME.right - GENOME.left,
    );
    left = clamp(Math.round((left + right - size) / 2), GENOME.left, GENOME.right - size);
    this.view = { left, right: left + size };
    this.dispatchEvent(new Event("move"));
    clearTimeout(this.restTimer);
    this.restTimer = setTimeout(() => {
      this.restTimer = null;
      this.redraw();
      this.dispatchEvent(new Event("rest"));
    }, REST_MILLISECONDS);
    this.redraw();
  }

  /** Scale the view by a factor, about a share of its width. */
  zoom(factor, share = 0.5) {
    const size = this.view.right - this.view.left;
    const next = Math.max(size * factor, NARROWEST_VIEW);
    const left = this.view.left + (size - next) * share;
    this.move({ left, right: left + next });
  }

  pan(share) {
    const shift = (this.view.right - this.view.left) * share;
    this.move({ left: this.view.left + shift, right: this.view.right + shift });
  }

  describe(x, y) {
    for (const track of this.tracks) {
      if (y < track.height) return track.describe?.(new Frame(track, this.view, this.width), x, y);
      y -= track.height + TRACK_GAP;
    }
  }

  redraw() {
    this.pendingFrame ??= requestAnimationFrame(() => {
      this.pendingFrame = null;
      const context = this.prepare(this.canvas, this.height, devicePixelRatio);
      this.paint(context, { scale: devicePixelRatio, moving: Boolean(this.restTimer) });
    });
  }

  /** The view on a canvas of its own, fit for print, under a title and above a key of calls. */
  picture(title, subtitle, calls) {
    const canvas = element("canvas");
    const context = this.prepare(canvas, this.height + 64, PICTURE_SCALE, 24);
    context.translate(10, 0);
    writeText(context, title, GUTTER, 18, { align: "left", face: FONTS.title });
    writeText(context, subtitle, GUTTER, 39, {
      align: "left",
      face: FONTS.plain,
      colour: PALETTE.MUTED,
    });
    let x = GUTTER + this.width;
    for (const call of calls.toReversed()) {
      writeText(context, PALETTE.CALL_LABELS[call], x, 39, { align: "right" });
      x -= context.measureText(PALETTE.CALL_LABELS[call]).width + 28;
      fillBox(context, PALETTE.CALL_COLOURS[call], x + 14, 34, 9, 9);
    }
    context.translate(0, 56);
    this.paint(context, { scale: PICTURE_SCALE });
    return canvas;
  }

  prepare(canvas, height, scale, margin = 0) {
    const width = this.width + GUTTER + 2 + margin;
    const size = { width: Math.round(width * scale), height: Math.round(height * scale) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    const context = canvas.getContext("2d");
    context.setTransform(scale, 0, 0, scale, 0, 0);
    fillBox(context, "white", 0, 0, width + 1, height + 1);
    return context;
  }

  paint(context, quality) {
    context.translate(GUTTER, 0);
    for (const track of this.tracks) {
      const frame = new Frame(track, this.view, this.width, quality);
      this.paintGutter(context, track, frame);
      context.save();
      context.beginPath();
      context.rect(0, 0, frame.width, frame.height);
      context.clip();
      if (track.range) this.paintGround(context, frame);
      track.draw(context, frame, this.marked);
      context.restore();
      context.translate(0, track.height + TRACK_GAP);
    }
  }

  paintGround(context, frame) {
    const chromosomes = GENOME.regionOf(frame) ? [] : GENOME.layout.all;
    chromosomes.forEach((chromosome, index) => {
      if (index % 2 === 0 || !overlaps(chromosome, frame)) return;
      const [x, width] = frame.extent(chromosome, 0);
      fillBox(context, PALETTE.SHADE, x, 0, width, frame.height);
    });
    if (this.marked && overlaps(this.marked, frame)) {
      const [x, width] = frame.extent(this.marked);
      fillBox(context, `${PALETTE.HIGHLIGHT}14`, x, 0, width, frame.height);
    }
  }

  paintGutter(context, track, frame) {
    if (!track.range) {
      const style = { align: "right", colour: PALETTE.MUTED };
      return writeText(context, track.label ?? "", -8, Math.min(frame.height / 2, 12), style);
    }
    fillBox(context, PALETTE.RULE, -1, 0, 1, frame.height);
    const most = Math.max(frame.height / (track.leastStep ? 17 : 28), 2);
    for (const value of roundTicks(frame.low, frame.high, most, track.leastStep).ticks) {
      const text = track.tickText?.(value) ?? String(Number(value.toFixed(2))).replace("-", "−");
      writeText(context, text, -7, frame.y(value), { align: "right", colour: PALETTE.MUTED });
      fillBox(context, PALETTE.RULE, -4, Math.round(frame.y(value)), 3, 1);
    }
    context.save();
    context.rotate(-Math.PI / 2);
    writeText(context, track.label, -frame.height / 2, 9 - GUTTER, { face: FONTS.plain });
    context.restore();
  }
}
