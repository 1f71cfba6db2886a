// The view, kept in the page's address so that it can be bookmarked and gone back to.

/** `state.get()` gives more fields to keep, and `state.set(fields)` restores them. */
function attachAddress(viewer, state = { get: () => ({}), set() {} }) {
  let jumped = false;
  const store = () => {
    const fields = new URLSearchParams(state.get());
    const region = GENOME.regionOf(viewer.view);
    if (region && !viewer.showsAll)
      fields.set("at", `${region.chromosome}:${region.start}-${region.end}`);
    history[jumped ? "pushState" : "replaceState"](null, "", `#${fields}`.replaceAll("%3A", ":"));
    jumped = false;
  };
  const restore = () => {
    const fields = new URLSearchParams(location.hash.slice(1));
    state.set(fields);
    viewer.marked = null;
    try {
      const found = fields.has("at") ? locate(fields.get("at")) : GENOME;
      viewer.move(found.gene ? viewer.around(found) : found);
      if (found.gene) viewer.marked = found;
    } catch (error) {
      if (!(error instanceof SearchError)) throw error;
      say(byId("search-message"), error.message);
    }
  };
  viewer.addEventListener("jump", () => (jumped = true));
  viewer.addEventListener("rest", store);
  addEventListener("popstate", restore);
  restore();
}
