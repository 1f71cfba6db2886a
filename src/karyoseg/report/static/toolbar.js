// The controls round the viewer: search, zoom, chromosomes, the key and saving a picture.

/** `caption()` gives the `title` of a saved picture, and the `calls` in its key. */
function attachToolbar(viewer, caption) {
  attachSearch(viewer);
  attachChromosomes(viewer);
  byId("zoom-in").onclick = () => viewer.zoom(0.4);
  byId("zoom-out").onclick = () => viewer.zoom(2.5);
  byId("save").onclick = () => savePicture(viewer, caption());
  const showPlace = () => {
    byId("place").textContent = placeText(viewer);
    byId("zoom-out").disabled = viewer.showsAll;
    say(byId("search-message"), null);
  };
  viewer.addEventListener("move", showPlace);
  showPlace();
}

function placeText({ view, showsAll }) {
  const region = GENOME.regionOf(view);
  if (region)
    return joined(regionText(region), GENOME.bandName(view), lengthText(lengthOf(region)));
  const names = GENOME.layout.within(view).map((home) => home.chromosome);
  return showsAll ? "Whole genome" : `Chromosomes ${names[0]} to ${names.at(-1)}`;
}

function attachSearch(viewer) {
  const input = byId("search");
  input.placeholder = `Search: ${searchExamples().join(", ")}`;
  input.oninput = () =>
    byId("suggestions").replaceChildren(
      ...suggestGenes(input.value).map((value) => element("option", { value })),
    );
  byId("search-form").onsubmit = (event) => {
    event.preventDefault();
    if (!input.value.trim()) return viewer.jump(GENOME);
    try {
      const found = locate(input.value.trim());
      if (found.gene || found.start === found.end) viewer.focus(found);
      else viewer.jump(found);
    } catch (error) {
      if (!(error instanceof SearchError)) throw error;
      say(byId("search-message"), error.message);
    }
  };
}

function attachChromosomes(viewer) {
  const button = (name, span) => element("button", { onclick: () => viewer.jump(span) }, name);
  const all = button("All", GENOME);
  const each = GENOME.layout.all.map((home) => button(home.chromosome, home));
  byId("chromosomes").append(all, ...(each.length > 1 ? each : []));
  const showCurrent = () => {
    all.ariaPressed = viewer.showsAll;
    GENOME.layout.all.forEach((home, index) => {
      each[index].ariaPressed = !viewer.showsAll && overlaps(home, viewer.view);
    });
  };
  viewer.addEventListener("move", showCurrent);
  showCurrent();
}

function savePicture(viewer, { title, calls }) {
  const canvas = viewer.picture(title, joined(placeText(viewer), GENOME.build), calls);
  const region = GENOME.regionOf(viewer.view);
  const name = `${title} ${region ? regionText(region).replaceAll(",", "") : "genome"}`;
  const download = `${name.replace(/[^\p{L}\p{N}.-]+/gu, "_")}.png`;
  element("a", { download, href: canvas.toDataURL("image/png") }).click();
}

function showKey(calls) {
  byId("key").replaceChildren(...calls.map(swatch));
}

/** Show a span with some of its surroundings, and scroll the viewer into sight. */
function goTo(viewer, span) {
  viewer.focus(span);
  byId("browser").scrollIntoView({ block: "nearest" });
}
