"""Time the report in Chromium: opening it, and the frames of a pan.

python benchmarks/report_speed.py [--samples 1] [--probes 2000000]
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import karyoseg

# Milliseconds from the start of loading until the first sample's probes have been drawn.
OPENED = """async () => {
  while (byId("browser").ariaBusy !== "false" || REPORT.viewer.pendingFrame) {
    await new Promise(requestAnimationFrame);
  }
  return performance.now();
}"""
# Milliseconds between frames, while a view of this share of the genome pans.
PANNED = """async (share) => {
  const { viewer } = REPORT;
  viewer.move({ left: GENOME.left, right: GENOME.left + (GENOME.right - GENOME.left) * share });
  const times = [];
  while (times.length < 60) {
    viewer.pan(0.01);
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, index) => time - times[index]);
}"""


def time_report(report: Path) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
        page.goto(report.as_uri())
        print(f"{report.stat().st_size / 1e6:.1f} MB, open in {page.evaluate(OPENED):.0f} ms")
        for share in (0.5, 0.05, 0.001):
            frame = statistics.mean(page.evaluate(PANNED, share))
            print(f"panning {share:.1%} of the genome: {1000 / frame:.0f} frames a second")
        browser.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1)
    parser.add_argument("--probes", type=int, default=2_000_000)
    sizes = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        karyoseg.write_simulation(karyoseg.simulate_tumours(sizes.samples, sizes.probes), folder)
        karyoseg.run(folder / "probes.tsv", folder / "results", genome="hg38")
        time_report(folder / "results/report.html")


if __name__ == "__main__":
    main()
