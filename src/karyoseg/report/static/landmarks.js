// The tracks that tell the reader where they are: positions, bands and genes.

const GENE_ROWS = 4;
const GENE_ROW_HEIGHT = 21;
const MOST_NAMED_GENES = 150;

const rulerTrack = {
  height: 22,
  draw(context, frame) {
    const chromosomes = GENOME.layout.within(frame);
    for (const chromosome of chromosomes) {
      const [x, width] = frame.extent(chromosome);
      if (chromosomes.length <= 2) {
        drawPositions(context, frame, chromosome, chromosomes.length > 1);
      } else if (context.measureText(chromosome.chromosome).width < width + 1) {
        writeText(context, chromosome.chromosome, x + width / 2, 10);
      }
      fillBox(context, PALETTE.RULE, x, frame.height - 1, width - 2, 1);
    }
  },
};

function drawPositions(context, frame, { chromosome, left, right, shift }, named) {
  const { step, ticks } = roundTicks(frame.left - shift, frame.right - shift, frame.width / 130, 1);
  const [unit, size] = baseUnit(step * 100);
  const digits = { minimumFractionDigits: Math.max(0, -Math.floor(Math.log10(step / size))) };
  for (const position of ticks.filter((tick) => tick + shift >= left && tick + shift < right)) {
    const x = Math.round(frame.x(position + shift));
    const text = `${named ? `${chromosome}: ` : ""}${(position / size).toLocaleString("en-US", digits)} ${unit}`;
    fillBox(context, PALETTE.MUTED, x, frame.height - 5, 1, 4);
    const half = context.measureText(text).width / 2;
    if (x > half && x + half < Math.min(frame.width, frame.x(right)))
      writeText(context, text, x, 9);
  }
}

const bandTrack = {
  label: "Bands",
  height: 16,
  draw(context, frame) {
    for (const band of GENOME.bands.within(frame)) {
      const [x, width] = frame.extent(band, 0);
      const stain = PALETTE.STAIN_COLOURS[band.stain] ?? PALETTE.STAIN_COLOURS.gneg;
      fillBox(context, stain, x, 0, width, frame.height);
      if (width > 20 && context.measureText(band.band).width + 4 < width) {
        const colour = PALETTE.DARK_STAINS.includes(band.stain) ? "white" : PALETTE.INK;
        writeText(context, band.band, x + width / 2, frame.height / 2, { colour });
      }
    }
    context.strokeStyle = PALETTE.MUTED;
    for (const chromosome of GENOME.layout.within(frame)) {
      const [x, width] = frame.extent(chromosome);
      context.strokeRect(x, 0, width, frame.height);
    }
  },
  describe(frame, x) {
    const [band] = GENOME.bands.within(frame.near(x));
    return band && [band.chromosome + band.band, regionText(band)];
  },
};

const geneTrack = {
  label: "Genes",
  height: GENE_ROWS * GENE_ROW_HEIGHT,
  // What was last drawn: each gene, with its row and the pixels that it takes up.
  placed: [],
  draw(context, frame, marked) {
    const genes = GENOME.rankedGenes(frame);
    const crowded = genes.length > MOST_NAMED_GENES;
    const chosen = genes.filter((gene) => gene === marked);
    const named = crowded ? chosen : [...chosen, ...genes.filter((gene) => gene !== marked)];
    context.font = FONTS.gene;
    this.placed = packGenes(context, frame, named, crowded ? 2 : 0);
    if (crowded) drawGeneDensity(context, frame, genes);
    for (const { gene, row, middle } of this.placed) {
      const [x, width] = frame.extent(gene, 2);
      const colour = gene === marked ? PALETTE.HIGHLIGHT : PALETTE.MUTED;
      fillBox(context, colour, x, row * GENE_ROW_HEIGHT, width, 4);
      writeText(context, gene.gene, middle, row * GENE_ROW_HEIGHT + 12, {
        colour,
        face: FONTS.gene,
      });
    }
    const unnamed = genes.length - this.placed.length;
    if (unnamed) {
      const note = `${counted(unnamed, this.placed.length ? "more gene" : "gene")}, unnamed at this scale`;
      const width = context.measureText(note).width + 12;
      fillBox(context, "white", frame.width - width, frame.height - 18, width, 18);
      writeText(context, note, frame.width, frame.height - 9, {
        align: "right",
        colour: PALETTE.MUTED,
      });
    }
  },
  describe(frame, x, y) {
    const row = Math.floor(y / GENE_ROW_HEIGHT);
    const hit = this.placed.find(
      (place) => place.row === row && overlaps(place, { left: x, right: x }),
    );
    return hit && [hit.gene.gene, regionText(hit.gene), lengthText(lengthOf(hit.gene))];
  },
};

function packGenes(context, frame, genes, firstRow) {
  const placed = [];
  for (const gene of genes) {
    const [x, width] = frame.extent(gene);
    const half = context.measureText(gene.gene).width / 2 + 4;
    const middle = clamp(x + width / 2, half, frame.width - half);
    const room = { left: Math.min(x, middle - half), right: Math.max(x + width, middle + half) };
    let row = firstRow;
    while (placed.some((other) => other.row === row && overlaps(other, room))) row++;
    if (row < GENE_ROWS) placed.push({ ...room, gene, row, middle });
  }
  return placed;
}

function drawGeneDensity(context, frame, genes) {
  const counts = new Uint32Array(Math.ceil(frame.width / 2));
  for (const gene of genes) counts[clamp(frame.x(gene.left) >> 1, 0, counts.length - 1)]++;
  const most = Math.max(...counts);
  counts.forEach((count, bin) => {
    const height = count && 1 + (36 * count) / most;
    fillBox(context, PALETTE.PROBE_COLOURS.neutral, bin * 2, 38 - height, 2, height);
  });
}

/** The tracks with the ruler above them, and below them the bands and genes that are known. */
function withLandmarks(tracks) {
  const bands = GENOME.bands.all.length ? [bandTrack] : [];
  const genes = GENOME.genes.all.length ? [geneTrack] : [];
  return [rulerTrack, ...tracks, ...bands, ...genes];
}
