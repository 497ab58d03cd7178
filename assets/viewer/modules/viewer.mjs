// One utterance on screen, and the state of the view on it. A page may hold several.

import { Controls } from "./controls.mjs";
import { el } from "./dom.mjs";
import { FramePanel } from "./frame-panel.mjs";
import { hasTraces } from "./lanes.mjs";
import { colours } from "./look.mjs";
import { drawMidsagittal } from "./midsagittal.mjs";
import { drawPalatogram } from "./palatogram.mjs";
import { CanvasPen } from "./pens.mjs";
import * as player from "./player.mjs";
import { latestOnly, load } from "./requests.mjs";
import { leastHeight } from "./timeline.mjs";
import { TimelineView } from "./timeline-view.mjs";
import { drawTokenList } from "./token-list.mjs";
import { clamp, frameAt, modesAt, multimodalStops } from "./utterance.mjs";

const SHORTEST_VIEW = 0.03; // seconds
const TOKEN_MARGIN = 0.1; // seconds heard on each side of a token
const PANEL_INTERVAL = 120; // ms between updates of the numbers while playing; faster is unreadable
const RESTING_DETAIL = 2; // corners in a contour show only when it stands still
const REACH = 16; // pixels within which a click takes a mode
const TIMELINE_SHARE = { usual: 0.42, traces: 0.5, most: 0.62 }; // beyond that, the lanes scroll
const SELECTION_MARGIN = 0.05; // seconds at least, so that a short phone keeps its neighbours

// Short enough for the address to hold exactly.
const tidy = (time) => +time.toFixed(4);

export class Viewer {
  playing = false;
  #pausedAt = null;
  #modeFrame = 0; // the frame whose mode is chosen; it stays while the sound plays
  #request = 0;
  #panelDrawn = 0;
  #targets = [];
  #asked = {};
  #fetched = {};
  #latest = { similar: latestOnly(), overlay: latestOnly(), contactPath: latestOnly() };

  // `onChange(changes)` hears what the user changes here; `onNotice(text)` what went wrong.
  constructor({ onChange, onNotice }) {
    Object.assign(this, { onChange, onNotice });
    this.midsagittal = el("canvas", { role: "img", "aria-label": "Midsagittal view of the coils and their predicted regions" });
    this.palatogram = el("canvas", { role: "img", "aria-label": "Palatogram" });
    this.midsagittal.onclick = (event) => this.#clickMode(event);
    this.midsagittal.onpointermove = (event) => {
      this.midsagittal.style.cursor = this.#modeNear(event) ? "pointer" : "";
    };
    this.panel = new FramePanel(this);
    this.controls = new Controls(this);
    this.timeline = new TimelineView(this);
    this.tokens = el("section.pv-tokens", { hidden: "", "aria-label": "Recorded tokens" });
    const figures = [el("div.pv-midsagittal", {}, this.midsagittal, this.controls.overlay), el("div.pv-palatogram", {}, this.palatogram)];
    this.root = el(
      "div.pv-viewer",
      {},
      el("div.pv-figures", {}, figures),
      el("section.pv-side", { "aria-label": "This frame" }, this.panel.title, this.panel.body),
      this.controls.root,
      this.timeline.root,
      this.tokens,
    );
    const watched = [this.root, this.timeline.root, ...figures];
    this.sizes = new Map(watched.map((node) => [node, new DOMRect()]));
    const sizes = new ResizeObserver((entries) => {
      for (const { target, contentRect } of entries) this.sizes.set(target, contentRect);
      this.redraw();
    });
    for (const node of watched) sizes.observe(node);
  }

  // `setting` has the look, the chosen coils and phones, the marks for captions, and the links.
  // Its `beside` may be another utterance, with which this one then shares its scales.
  show(utterance, setting, state) {
    this.pause();
    Object.assign(this, { utterance, setting, links: setting.links, state: { ...state } });
    this.#pausedAt = null;
    if (state.time === null) {
      const [stop] = multimodalStops(utterance, this.coils, setting.phones);
      this.state.time = (stop?.frame ?? utterance.speech[utterance.speech.length >> 1] ?? 0) / utterance.frameRate;
    }
    this.root.classList.toggle("pv-no-coils", !utterance.coils.length);
    this.root.classList.toggle("pv-no-epg", !utterance.epg);
    this.#settle();
    this.controls.build(this.scene());
    this.redraw();
  }

  get coils() {
    return this.utterance.coils.filter(({ name }) => this.setting.coils.includes(name));
  }

  get frame() {
    return frameAt(this.utterance, this.state.time);
  }

  get view() {
    return this.state.zoom ?? [0, this.utterance.duration];
  }

  // All that a figure is drawn from.
  scene() {
    const { utterance, state, coils, frame, view } = this;
    const focus = coils.find(({ name }) => name === state.coil);
    const { overlay, similar, contactPath } = this.#fetched;
    const manner = { colours: colours(), detail: this.playing || this.accompanying ? 1 : RESTING_DETAIL };
    return { ...this.setting, ...manner, utterance, state, coils, frame, view, focus, overlay, contactPath, similar: similar?.tokens };
  }

  set(changes) {
    this.follow(changes);
    this.onChange(changes, this);
  }

  // A change that came from elsewhere, and so is not passed on.
  follow(changes) {
    Object.assign(this.state, changes);
    if (!this.playing && this.frame !== this.#modeFrame && !("mode" in changes)) this.state.mode = null;
    if (this.playing && ("speed" in changes || "loop" in changes)) player.adjust(this.state);
    this.#settle();
    this.redraw();
  }

  // Keeps the state within this utterance, and fetches what it now needs.
  #settle() {
    const { state, utterance, links } = this;
    const { duration } = utterance;
    state.time = clamp(state.time, 0, duration);
    const selection = state.selection?.map((time) => tidy(clamp(time, 0, duration)));
    state.selection = selection?.[1] > selection?.[0] ? selection : null;
    if (state.zoom) {
      const length = Math.max(state.zoom[1] - state.zoom[0], SHORTEST_VIEW);
      const start = clamp(state.zoom[0], 0, duration - length);
      state.zoom = length < duration - 0.001 ? [start, start + length].map(tidy) : null;
    }
    const focus = this.coils.find(({ name }) => name === state.coil);
    if (!this.playing) this.#modeFrame = this.frame;
    if (!focus || !links.similar || state.mode > modesAt(focus, this.#modeFrame).length) state.mode = null;
    this.#need("similar", state.mode && links.similar(state.coil, this.#modeFrame), { mode: null });
    this.#need("overlay", state.overlay && links.utterance?.(state.overlay.name), { overlay: null });
    this.#need("contactPath", state.contactPath && links.contactPath, { contactPath: false });
  }

  #need(what, address, withdrawal) {
    if (address === this.#asked[what]) return;
    this.#asked[what] = address;
    this.#fetched[what] = null;
    const deliver = (answer) => {
      this.#fetched[what] = answer;
      this.redraw();
    };
    const fail = (message) => {
      this.set(withdrawal);
      this.onNotice(message);
    };
    this.#latest[what](address ? load(address) : null, deliver, fail);
  }

  redraw() {
    this.#request ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    const room = this.sizes.get(this.root);
    if (!this.utterance || !room.width) return;
    const scene = this.scene();
    const figure = (canvas, draw) => {
      const box = this.sizes.get(canvas.parentNode);
      const [width, height] = [box.width, box.height].map(Math.floor);
      return width && height ? draw(new CanvasPen(canvas, width, height, devicePixelRatio), width, height, scene) : [];
    };
    const share = TIMELINE_SHARE[!scene.coils.length || hasTraces(this.state) ? "traces" : "usual"];
    const least = leastHeight(scene);
    const height = Math.floor(Math.max(share * room.height, least <= TIMELINE_SHARE.most * room.height ? least : 0));
    this.timeline.draw(scene, Math.floor(this.sizes.get(this.timeline.root).width), height);
    if (scene.coils.length) this.#targets = figure(this.midsagittal, drawMidsagittal);
    if (this.utterance.epg) figure(this.palatogram, drawPalatogram);
    this.root.dataset.frame = scene.frame;
    this.root.dataset.utterance = this.utterance.name;
    if ((this.playing || this.accompanying) && performance.now() - this.#panelDrawn < PANEL_INTERVAL) return;
    this.#panelDrawn = performance.now();
    this.panel.draw(scene);
    this.controls.draw(scene);
    if (!this.playing || !this.state.mode) drawTokenList(this.tokens, scene, this);
  }

  selects(time) {
    const [start, end] = this.state.selection ?? [];
    return start <= time && time <= end;
  }

  // The changes that move the cursor and keep it in view.
  #towards(time, lead) {
    const [start, end] = this.view;
    if (!this.state.zoom || (start <= time && time <= end)) return { time };
    return { time, zoom: [time - lead * (end - start), time + (1 - lead) * (end - start)] };
  }

  seek(time, changes = {}) {
    this.pause();
    this.#pausedAt = null;
    this.set({ ...this.#towards(frameAt(this.utterance, time) / this.utterance.frameRate, 0.5), ...changes });
  }

  zoom(factor, around = clamp(this.state.time, ...this.view)) {
    const [start, end] = this.view;
    const scale = Math.max(factor, SHORTEST_VIEW / (end - start));
    this.set({ zoom: [start, end].map((edge) => around + (edge - around) * scale) });
  }

  pan(share) {
    const [start, end] = this.view;
    this.set({ zoom: [start, end].map((edge) => edge + share * (end - start)) });
  }

  zoomToSelection() {
    if (!this.state.selection) return;
    const [start, end] = this.state.selection;
    const margin = Math.max((end - start) / 4, SELECTION_MARGIN);
    this.set({ zoom: [start - margin, end + margin] });
  }

  chooseMode(coil, rank) {
    this.seek(this.state.time, { coil, mode: rank });
  }

  #modeNear({ offsetX, offsetY }) {
    const distance = ({ x, y }) => Math.hypot(x - offsetX, y - offsetY);
    const near = this.links?.similar ? this.#targets.filter((target) => distance(target) < REACH) : [];
    return near.sort((a, b) => distance(a) - distance(b))[0];
  }

  #clickMode(event) {
    const target = this.#modeNear(event);
    if (target) this.chooseMode(target.coil, target.rank);
  }

  // Plays the selection, or else what is in view. After a pause it goes on from there.
  togglePlay(fromCursor = false) {
    if (this.playing) return this.pause();
    const { time, selection, loop } = this.state;
    const [start, end] = selection ?? this.view;
    const resumed = fromCursor || (time === this.#pausedAt && !loop);
    this.play([resumed && start < time && time < end - SHORTEST_VIEW ? time : start, end]);
  }

  // At the end the cursor goes back to where it was, so that listening never loses the frame.
  play(span) {
    player.stop();
    const { time: before, zoom } = this.state;
    const onTime = (time) => {
      this.set(this.#towards(time, 0.05));
      this.draw();
    };
    const onStop = ({ time, finished }) => {
      this.playing = false;
      this.#pausedAt = finished ? null : frameAt(this.utterance, time) / this.utterance.frameRate;
      this.set(finished ? { time: before, zoom } : { time: this.#pausedAt });
    };
    this.playing = true;
    this.#panelDrawn = 0;
    const { speed, loop } = this.state;
    player.play(this.utterance.audio, span, { speed, loop, onTime, onStop, onFail: this.onNotice });
  }

  pause() {
    if (this.playing) player.stop();
  }

  playToken({ utterance, start, end }) {
    const manner = { speed: this.state.speed, onFail: this.onNotice };
    const hear = ({ audio }) => player.play(audio, [start - TOKEN_MARGIN, end + TOKEN_MARGIN], manner);
    load(this.links.utterance(utterance)).then(hear, (error) => this.onNotice(error.message));
  }
}
