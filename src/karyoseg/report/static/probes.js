// Loading and unpacking one sample's probes. report/probes.py describes the format.

const JUMP = 0xffff;
const LOG2_CODING = { steps: 1000, missing: -0x8000 };
const BAF_CODING = { steps: 250, missing: 0xff };

/** Resolves to `{x, log2, baf}` in rising x, or rejects with a message for the reader. */
async function loadProbes(sample) {
  const file = DATA.probeFiles[sample.index];
  const packed = readBlock(`probes-${sample.index}`) ?? (file && (await runProbeFile(file)));
  if (packed?.version === DATA.probeVersion && packed.sample === sample.sample)
    return unpack(packed);
  const problem = packed ? "belongs to another run" : "is missing";
  throw new Error(
    `Only segments are shown: the file of probes ${decodeURIComponent(file ?? "")} ${problem}. ` +
      "Keep report.html in the folder that it came in.",
  );
}

function runProbeFile(src) {
  return new Promise((resolve) => {
    const script = element("script", { src });
    script.onload = script.onerror = () => {
      script.remove();
      resolve(script.probes);
    };
    document.head.append(script);
  });
}

function decoded(text, ArrayType) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new ArrayType(bytes.buffer);
}

function unpack(packed) {
  const gaps = decoded(packed.gaps, Uint16Array);
  const jumps = decoded(packed.jumps, Float64Array);
  const x = new Float64Array(gaps.length);
  const rows = new Uint32Array(gaps.length);
  let [position, jump, kept] = [0, 0, 0];
  packed.chromosomes.forEach((name, index) => {
    const { start = 0, end = -1, shift = 0 } = GENOME.chromosomes.get(name) ?? {};
    for (let row = packed.offsets[index], stop = packed.offsets[index + 1]; row < stop; row++) {
      position = gaps[row] === JUMP ? jumps[jump++] : position + gaps[row];
      if (position < start || position > end) continue;
      x[kept] = position + shift + 0.5;
      rows[kept++] = row;
    }
  });
  const shown = rows.subarray(0, kept);
  return {
    x: x.subarray(0, kept),
    log2: valuesAt(shown, decoded(packed.log2, Int16Array), LOG2_CODING),
    baf: packed.baf && valuesAt(shown, decoded(packed.baf, Uint8Array), BAF_CODING),
  };
}

function valuesAt(rows, codes, { steps, missing }) {
  const values = new Float32Array(rows.length);
  for (let i = 0; i < rows.length; i++) {
    values[i] = codes[rows[i]] === missing ? NaN : codes[rows[i]] / steps;
  }
  return values;
}

/** The first index of the probes within a span, and the index after the last. */
function probeRange({ x }, { left, right }) {
  return [left, right].map((edge) => firstIndex(x.length, (i) => x[i] >= edge));
}
