"""Limits on input, all well above real use."""

MAX_PROBES = 50_000_000  # in one sample; also the rows of a table that is read whole
MAX_SAMPLES = 100_000  # in one file; also its columns
MAX_CHROMOSOMES = 100_000
MAX_POSITION = 2**32 - 1
MAX_LINE_BYTES = 16 << 20
MAX_WHOLE_BYTES = 2 << 30  # unpacked size of a workbook or binary file, which is held in memory
