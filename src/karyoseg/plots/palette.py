"""The colours and words that the figures and the report share."""

# Blue against vermilion, with bluish green for LOH, stays distinct with any colour blindness.
CALL_COLOURS = {
    "deep_loss": "#0b3574",
    "loss": "#1a6fba",
    "neutral": "#2f3742",
    "cnloh": "#008f68",
    "gain": "#db560f",
    "amplification": "#990f2e",
}
PROBE_COLOURS = {
    "deep_loss": "#4f74b0",
    "loss": "#69a9dc",
    "neutral": "#929ca9",
    "cnloh": "#5cbfa3",
    "gain": "#f29f68",
    "amplification": "#d4697f",
}
CALL_LABELS = {
    "deep_loss": "Deep loss",
    "loss": "Loss",
    "neutral": "Neutral",
    "cnloh": "Copy-neutral LOH",
    "gain": "Gain",
    "amplification": "Amplification",
}
STAIN_COLOURS = {
    "gneg": "#f7f8fa",
    "gpos25": "#cfd3d9",
    "gpos50": "#a3a9b3",
    "gpos75": "#6f7783",
    "gpos100": "#3d444f",
    "gvar": "#dcd8e6",
    "stalk": "#c3cfdd",
    "acen": "#a8858d",
}
DARK_STAINS = ("gpos75", "gpos100")
# From the deepest loss to the highest gain, evenly spaced from -HEAT_LIMIT to HEAT_LIMIT.
HEAT_COLOURS = ("#0b3574", "#1f6db5", "#7db6e0", "#ffffff", "#f6a878", "#d9531a", "#990f2e")
HEAT_LIMIT = 1.2

INK = "#1d242d"
MUTED = "#5f6b7a"
RULE = "#c9cfd8"
SHADE = "#f3f5f8"
NO_DATA = "#e6e8ec"
HIGHLIGHT = "#7a3fb0"
