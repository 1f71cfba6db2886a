// Numbers and places as the reader sees them. A missing value gives an empty string.

const WHOLE_NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

const orBlank = (format) => (value) => (value == null || Number.isNaN(value) ? "" : format(value));
const whole = orBlank((value) => WHOLE_NUMBERS.format(value));
const percent = orBlank((value) => (value > 0 && value < 0.005 ? "<1%" : `${whole(value * 100)}%`));
const decimals = (digits) =>
  orBlank((value) => Number(value.toFixed(digits)).toFixed(digits).replace("-", "−"));
const twoPlaces = decimals(2);
const significance = orBlank((value) =>
  value > 0 && value < 0.001 ? value.toExponential(1) : value.toFixed(3),
);

const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const joined = (...parts) => parts.filter(Boolean).join(" · ");

function baseUnit(bases) {
  return bases >= 1e6 ? ["Mb", 1e6] : bases >= 1e3 ? ["kb", 1e3] : ["bp", 1];
}

function lengthText(bases) {
  const [unit, size] = baseUnit(bases);
  return `${Number((bases / size).toPrecision(3)).toLocaleString("en-US")} ${unit}`;
}

const regionText = ({ chromosome, start, end }) => `chr${chromosome}:${whole(start)}-${whole(end)}`;
const lengthOf = ({ start, end }) => end - start + 1;

/** Naming the first few of hundreds of genes would only mislead. */
const genesText = (names) => (names.length > 40 ? counted(names.length, "gene") : someOf(names, 5));

/** The first few names, and how many more there are. */
function someOf(names, most) {
  const rest = names.length - most;
  return names.slice(0, most).join(", ") + (rest > 0 ? ` and ${whole(rest)} more` : "");
}
