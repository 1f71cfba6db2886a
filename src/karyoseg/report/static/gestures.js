// The mouse, touch and keyboard on the viewer's canvas, and its tooltip.

const CLICK_PIXELS = 4;
const WHEEL_PIXELS_TO_DOUBLE = 250;

function attachGestures(viewer) {
  const { canvas } = viewer;
  const selection = byId("selection");
  const shareAt = (event) => clamp((event.offsetX - GUTTER) / viewer.width, 0, 1);
  const positionAt = (share) => viewer.view.left + share * (viewer.view.right - viewer.view.left);
  const onRuler = (event) => event.offsetY < viewer.tracks[0].height;
  let drag = null;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    // With the whole genome in view there is nowhere to pan to.
    const selects = event.shiftKey || onRuler(event) || viewer.showsAll;
    drag = { selects, from: shareAt(event), lastX: event.offsetX };
  });

  canvas.addEventListener("pointermove", (event) => {
    showTooltip(
      viewer,
      event,
      drag ? null : viewer.describe(event.offsetX - GUTTER, event.offsetY),
    );
    if (drag?.selects) {
      selection.hidden = false;
      selection.style.left = `${GUTTER + Math.min(drag.from, shareAt(event)) * viewer.width}px`;
      selection.style.width = `${Math.abs(drag.from - shareAt(event)) * viewer.width}px`;
    } else if (drag) {
      viewer.pan((drag.lastX - event.offsetX) / viewer.width);
      drag.lastX = event.offsetX;
    }
  });

  canvas.addEventListener("pointerup", (event) => {
    if (!drag?.selects) return;
    const [left, right] = [drag.from, shareAt(event)].map(positionAt).sort((a, b) => a - b);
    if (Math.abs(drag.from - shareAt(event)) * viewer.width > CLICK_PIXELS) {
      viewer.jump({ left, right });
    } else if (onRuler(event)) {
      viewer.jump(GENOME.layout.within({ left: left - 1, right: left + 1 })[0]);
    }
  });

  canvas.addEventListener("lostpointercapture", () => {
    drag = null;
    selection.hidden = true;
  });
  canvas.addEventListener("pointerleave", (event) => showTooltip(viewer, event, null));
  canvas.addEventListener("dblclick", (event) =>
    viewer.zoom(event.shiftKey ? 4 : 0.25, shareAt(event)),
  );

  // A wheel that was scrolling the page goes on doing so when the canvas passes under it.
  let pageScrolledAt = -Infinity;
  addEventListener("scroll", (event) => (pageScrolledAt = event.timeStamp));
  const onWheel = (event) => {
    const { deltaX, deltaY } = event;
    if (event.timeStamp - pageScrolledAt < 300 || (viewer.showsAll && deltaY > 0)) return;
    event.preventDefault();
    showTooltip(viewer, event, null);
    if (Math.abs(deltaX) > Math.abs(deltaY)) viewer.pan(deltaX / viewer.width);
    else viewer.zoom(2 ** (deltaY / WHEEL_PIXELS_TO_DOUBLE), shareAt(event));
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });

  const keys = {
    ArrowLeft: () => viewer.pan(-0.2),
    ArrowRight: () => viewer.pan(0.2),
    "+": () => viewer.zoom(0.5),
    "=": () => viewer.zoom(0.5),
    "-": () => viewer.zoom(2),
    Home: () => viewer.jump(GENOME),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}

function showTooltip(viewer, { offsetX, offsetY }, lines) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !lines || offsetX < GUTTER;
  if (tooltip.hidden) return;
  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
  const fits = offsetX + 14 + tooltip.offsetWidth < viewer.canvas.clientWidth;
  tooltip.style.left = `${fits ? offsetX + 14 : offsetX - 14 - tooltip.offsetWidth}px`;
  tooltip.style.top = `${offsetY + 14}px`;
}
