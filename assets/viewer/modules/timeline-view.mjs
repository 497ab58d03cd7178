// The timeline on screen: two stacked canvases, so that a moving cursor redraws only the top one.

import { el, fill } from "./dom.mjs";
import { CanvasPen } from "./pens.mjs";
import { GUTTER, drawCursor, drawLanes, layOut } from "./timeline.mjs";
import { clamp, middleOf } from "./utterance.mjs";

const DRAG_PIXELS = 4;
const ZOOM_PER_WHEEL_PIXEL = 0.002;

export class TimelineView {
  #drawn = [];

  constructor(viewer) {
    this.viewer = viewer;
    this.lanes = el("canvas", { role: "img", "aria-label": "Waveform, spectrogram, phones and the coils over time" });
    this.cursor = el("canvas.pv-cursor");
    this.headings = el("div.pv-headings");
    this.root = el("div.pv-timeline", {}, this.lanes, this.cursor, this.headings);
    this.cursor.onpointerdown = (event) => this.#press(event);
    this.cursor.onpointermove = (event) => this.#describe(event);
    this.cursor.ondblclick = () => viewer.zoomToSelection();
    this.cursor.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  draw(scene, width, room) {
    const { state } = scene;
    const shown = [scene.utterance, scene.overlay, scene.contactPath, scene.colours, scene.focus, width, room];
    shown.push(JSON.stringify([scene.view, state.lanes, state.path, state.overlay, scene.phones]));
    shown.push(scene.coils.map((coil) => coil.name).join());
    const pen = (canvas) => new CanvasPen(canvas, width, this.layout.height, devicePixelRatio);
    if (shown.some((part, i) => part !== this.#drawn[i])) {
      this.#drawn = shown;
      this.layout = layOut(scene, width, room);
      const { height } = this.layout;
      this.root.style.height = `${Math.min(height, room)}px`;
      this.root.style.overflowY = height > room ? "scroll" : "hidden";
      drawLanes(pen(this.lanes), this.layout, scene);
      const heading = (lane) =>
        el("div", { hint: scene.look.hints[lane.hint], style: { height: `${lane.height}px`, width: `${GUTTER}px` } });
      fill(this.headings, this.layout.lanes.map(heading));
    }
    drawCursor(pen(this.cursor), this.layout, scene);
  }

  #timeAt(event) {
    const pixel = event.clientX - this.cursor.getBoundingClientRect().left;
    return clamp(this.layout.timeAt(pixel), ...this.viewer.view);
  }

  #under(event) {
    const time = this.#timeAt(event);
    const lane = this.layout.lanes.find(({ top, height }) => event.offsetY < top + height);
    const segment = lane?.kind === "phones" && this.viewer.utterance.segments.find(({ start, end }) => start <= time && time < end);
    return { time, lane, coil: lane?.kind === "entropy" ? lane.coil : null, segment };
  }

  #describe(event) {
    const { time, lane, segment } = this.#under(event);
    let title = "";
    if (segment) {
      const length = Math.round(1000 * (segment.end - segment.start));
      title = `${segment.ipa} (${segment.label}), ${length} ms. Click to select.`;
    } else if (lane?.kind === "spectrogram") {
      const hertz = this.viewer.utterance.spectrogram.top * (1 - (event.offsetY - lane.top) / lane.height);
      title = `${time.toFixed(3)} s, about ${50 * Math.round(hertz / 50)} Hz`;
    }
    this.cursor.title = title;
  }

  #press(down) {
    if (down.button) return;
    const { viewer, cursor } = this;
    const { time, coil, segment } = this.#under(down);
    if (segment) viewer.seek(middleOf(segment), { selection: [segment.start, segment.end] });
    else viewer.seek(time, { selection: viewer.selects(time) ? viewer.state.selection : null, coil: coil?.name ?? viewer.state.coil });
    const drag = (move) => {
      if (Math.abs(move.clientX - down.clientX) < DRAG_PIXELS) return;
      const now = this.#timeAt(move);
      if (now !== time) viewer.seek(now, { selection: [Math.min(time, now), Math.max(time, now)] });
    };
    cursor.setPointerCapture(down.pointerId);
    cursor.addEventListener("pointermove", drag);
    cursor.onlostpointercapture = () => cursor.removeEventListener("pointermove", drag);
  }

  #wheel(event) {
    event.preventDefault();
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (sideways) this.viewer.pan((event.deltaX || event.deltaY) / this.layout.length);
    else this.viewer.zoom(Math.exp(event.deltaY * ZOOM_PER_WHEEL_PIXEL), this.#timeAt(event));
  }
}
