// Runs the panel that app/pages/latent.py leaves empty. The question is kept here and in the
// address, and each change to it asks the server for a new completion.

import { button, choice, el, fill, fixed } from "../viewer/modules/dom.mjs";
import { colours } from "../viewer/modules/look.mjs";
import { CanvasPen } from "../viewer/modules/pens.mjs";
import { load, withQuery } from "../viewer/modules/requests.mjs";
import { saveDrawing } from "../viewer/modules/saving.mjs";
import { drawCursor, drawLanes, layOut, leastHeight } from "../viewer/modules/timeline.mjs";
import { clamp, frameAt, segmentAt } from "../viewer/modules/utterance.mjs";
import { cardsOf, drawCards, layOutCards, pageSize } from "./modules/cards.mjs";

const TAIL_SECONDS = 0.1;
const CAPTION_HEIGHT = 28;
const NO_PATH_YET = { rows: [], rank: [] }; // keeps its lane's place

class Completion {
  constructor(host) {
    this.host = host;
    this.settings = JSON.parse(host.dataset.settings);
    const { question, routes } = this.settings;
    this.question = { ...question, unknown: new Set(question.unknown) };
    this.contactPath = this.settings.articulation === "epg" ? NO_PATH_YET : null;
    this.build();
    this.resizes = new ResizeObserver(() => this.draw());
    this.resizes.observe(host);
    load(routes.utterance).then((utterance) => {
      this.utterance = utterance;
      this.draw();
    }, this.fail);
    this.change({}).then(() => this.loadPath());
  }

  // After the first completion, which it would delay.
  loadPath() {
    if (!this.contactPath || this.closed) return;
    load(this.settings.routes.contactPath).then((contactPath) => {
      this.contactPath = contactPath;
      if (!this.closed) this.draw();
    }, this.fail);
  }

  // The path is the GTM's, from the sound alone, so it answers that question only.
  cardsFor(count) {
    const { answer, settings } = this;
    const { model, sound, unknown, sample } = answer.question;
    const followed = model === "gtm" && sound && unknown.size === settings.sensors.length;
    return cardsOf({ ...answer, pathRank: followed && this.contactPath?.rank[sample] }, settings, count, answer.firstMode);
  }

  fail = (error) => fill(this.status, error.message);

  get time() {
    return this.question.sample / this.settings.rate;
  }

  // The preset that the unknown sensors amount to, if any.
  get preset() {
    const { unknown } = this.question;
    const same = (names) => names.length === unknown.size && names.every((name) => unknown.has(name));
    return Object.entries(this.settings.presets).find(([, names]) => same(names))?.[0];
  }

  get params() {
    const { model, unknown, sound } = this.question;
    const hidden = this.preset ?? this.settings.sensors.filter((name) => unknown.has(name)).join(",");
    return {
      t: +this.time.toFixed(4),
      model: model === this.settings.models[0][0] ? null : model,
      unknown: hidden === "all" ? null : hidden,
      sound: sound ? null : 0,
    };
  }

  build() {
    const { name, utterances, models, presets, sensors, articulation } = this.settings;
    this.toggles = [];
    const toggle = (kind, attributes, pressed, act, text) => {
      const node = button(kind, attributes, act, text);
      this.toggles.push([node, pressed]);
      return node;
    };
    const option = (text, pressed, changes) => toggle("option", {}, pressed, () => this.change(changes), text);
    const control = (label, options) =>
      el("div.control", { role: "group", "aria-label": label }, el("span.label", {}, label), el("span.segments", {}, options));
    const sensor = (name, kind, attributes, text) =>
      toggle(kind, attributes, () => this.question.unknown.has(name), () => this.flip(name), text);
    const contact = (name) => {
      const [row, column] = name;
      const label = `Row ${row}, column ${column} is unknown`;
      return sensor(name, "contact", { "aria-label": label, style: { "grid-area": `${row} / ${column}` } });
    };

    const hiding = Object.entries(presets).map(([key, names]) => option(key, () => this.preset === key, { unknown: new Set(names) }));
    const coils = articulation === "ema" ? sensors.map((coil) => sensor(coil, "option", {}, coil)) : [];
    this.viewerLink = el("a.button", {}, "Listen");
    const toolbar = el(
      "div.toolbar",
      {},
      choice("Utterance", utterances, name, (next) => this.open(next)),
      this.viewerLink,
      control("Model", models.map(([model, title]) => option(title, () => this.question.model === model, { model }))),
      control("Acoustics", [true, false].map((sound) => option(sound ? "on" : "off", () => this.question.sound === sound, { sound }))),
      control("Unknown", [...hiding, ...coils]),
    );
    const scrub = (event) => {
      if (event.type === "pointerdown") this.strip.setPointerCapture(event.pointerId);
      if (!event.buttons || !this.utterance) return;
      this.moveTo(Math.round(this.timeline.timeAt(event.offsetX) * this.settings.rate));
    };
    this.strip = el("canvas.strip", { role: "img", "aria-label": "The utterance: click to choose a frame", onpointerdown: scrub, onpointermove: scrub });
    this.cards = el("canvas", { role: "img" });
    this.contacts = el("div.contacts", {}, articulation === "epg" ? sensors.map(contact) : []);
    this.status = el("p.note", { role: "status" }, "Loading the model…");
    this.more = button("button.more", { hidden: "" }, () => this.turnPage(), "Next modes ›");
    fill(this.host, toolbar, this.strip, el("div.cards", {}, this.cards, this.contacts, this.more), this.status);
  }

  turnPage() {
    const { modes, firstMode } = this.answer;
    const next = firstMode + pageSize(modes, layOutCards(this.host.clientWidth, this.settings.articulation).count);
    this.answer.firstMode = next < modes.length ? next : 0;
    this.draw();
  }

  open(name) {
    const address = `${this.settings.routes.page}/${encodeURIComponent(name)}${location.search}`;
    Polytract.go(Polytract.withParams(address, { ...this.params, t: null }));
  }

  flip(name) {
    const unknown = new Set(this.question.unknown);
    if (!unknown.delete(name)) unknown.add(name);
    this.change({ unknown });
  }

  moveTo(sample) {
    this.change({ sample: clamp(sample, 0, this.settings.samples - 1) });
  }

  change(changes) {
    Object.assign(this.question, changes);
    for (const [node, pressed] of this.toggles) node.setAttribute("aria-pressed", pressed());
    this.viewerLink.href = Polytract.withParams(this.settings.routes.viewer, { t: this.time.toFixed(2) });
    this.host.ariaBusy = true;
    this.drawStrip();
    return this.ask();
  }

  // One request at a time, so that dragging never builds up a queue.
  async ask() {
    if (this.asking) return;
    this.asking = true;
    const address = () => withQuery(this.settings.routes.completion, this.params);
    try {
      for (let asked; asked !== address() && !this.closed; ) {
        const question = { ...this.question, time: this.time };
        this.answer = { ...(await load((asked = address()))), question, firstMode: 0 };
        if (this.closed) return;
        this.draw();
      }
      this.markMap();
      Polytract.remember(this.params);
    } catch (error) {
      this.answer = null;
      this.draw();
      this.fail(error);
    } finally {
      this.asking = false;
      this.host.ariaBusy = false;
    }
  }

  pen(canvas, height) {
    Object.assign(canvas.style, { width: `${this.host.clientWidth}px`, height: `${height}px` });
    return new CanvasPen(canvas, this.host.clientWidth, height, devicePixelRatio);
  }

  drawStrip() {
    const { utterance, contactPath } = this;
    if (!utterance) return;
    const state = { lanes: [], time: this.time };
    const scene = { utterance, contactPath, coils: [], state, view: [0, utterance.duration], colours: colours() };
    this.timeline = layOut(scene, this.host.clientWidth, leastHeight(scene));
    const pen = this.pen(this.strip, this.timeline.height);
    drawLanes(pen, this.timeline, scene);
    drawCursor(pen, this.timeline, scene);
  }

  caption() {
    const { settings, utterance, answer } = this;
    const { time, model, sound } = answer.question;
    const phone = segmentAt(utterance, frameAt(utterance, time));
    const moment = `${fixed(time, 3)} s${phone ? ` /${phone.ipa}/` : ""}`;
    const outside = !answer.speech && "a pause or a gap, which the models did not learn from";
    return [moment, outside, new Map(settings.models).get(model), `acoustics ${sound ? "on" : "off"}`].filter(Boolean).join(" · ");
  }

  draw() {
    this.drawStrip();
    const layout = layOutCards(this.host.clientWidth, this.settings.articulation);
    const pen = this.pen(this.cards, layout.height);
    const { left, top, width } = layout.first;
    Object.assign(this.contacts.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${width}px` });
    this.more.hidden = true;
    this.more.style.left = `${layout.lastLeft}px`;
    if (!this.answer || !this.utterance) return;
    const cards = this.cardsFor(layout.count);
    drawCards(pen, layout, cards, this, colours());
    this.more.hidden = !cards.at(-1).others;
    this.cards.ariaLabel = cards.map(({ title, lines, remark = [] }) => [title, ...lines, ...remark].filter(Boolean).join(", ")).join(". ");
    const legend =
      this.settings.articulation === "epg"
        ? "Front row at the top. Click a contact of “Given” to hide it (○). Blue is the estimate of a hidden contact, from 0 to 1."
        : "Hollow coils were given and solid ones estimated; their bars are one deviation. Small dots are the truth.";
    fill(this.status, el("strong", {}, this.caption()), ` ${legend} Errors are sums of squares.`);
  }

  // The frame's place on the map, with a short tail. Plotly may still be loading.
  markMap() {
    const plot = document.querySelector("#page .js-plotly-plot");
    const index = plot?.data?.findIndex(({ meta }) => meta === this.settings.cursor) ?? -1;
    clearTimeout(this.retry);
    if (index < 0) return void (this.retry = setTimeout(() => this.markMap(), 100));
    const end = this.question.sample + 1;
    const tail = (values) => values.slice(Math.max(end - Math.round(TAIL_SECONDS * this.settings.rate), 0), end);
    const [x, y] = [tail(plot.data[index - 1].x), tail(plot.data[index - 1].y)];
    const size = x.map((_, i) => (i === x.length - 1 ? 12 : 0));
    // After the completion has been painted, since Plotly redraws the whole map.
    this.retry = setTimeout(() => Plotly.restyle(plot, { x: [x], y: [y], "marker.size": [size] }, [index]), 60);
  }

  save(format) {
    if (!this.answer || !this.utterance) return;
    const { speaker, name, synthetic, articulation } = this.settings;
    const layout = layOutCards(this.host.clientWidth, articulation);
    const cards = this.cardsFor(layout.count);
    const caption = [speaker, name, this.caption(), "in-sample", synthetic && "Synthetic speaker"].filter(Boolean).join(" · ");
    const [print, width] = [colours("light"), this.host.clientWidth];
    saveDrawing(`${this.utterance.fileName}-completion`, format, width, layout.height + CAPTION_HEIGHT, (pen) => {
      drawCards(pen, layout, cards, this, print);
      pen.text(caption, layout.first.left, layout.height + CAPTION_HEIGHT / 2, { fill: print.ink, size: 12 });
    });
  }

  press({ key, shiftKey }) {
    const { utterances, name } = this.settings;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = utterances[utterances.findIndex(([each]) => each === name) + { ArrowUp: -1, ArrowDown: 1 }[key]];
    if (step) this.moveTo(this.question.sample + step * (shiftKey ? 10 : 1));
    else if (next) this.open(next[0]);
    else if (key === "s") this.change({ sound: !this.question.sound });
    else return false;
    return true;
  }

  close() {
    this.closed = true;
    this.resizes.disconnect();
    clearTimeout(this.retry);
  }
}

let panel = null;

function leave() {
  panel?.close();
  panel = null;
}

Polytract.actions.saveCompletion = ({ dataset }) => panel?.save(dataset.format);
document.addEventListener("polytract:leave", leave);
document.addEventListener("polytract:theme", () => panel?.draw());
document.addEventListener("polytract:page", () => {
  leave();
  const host = document.getElementById("completion");
  if (host) panel = new Completion(host);
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("select, dialog")) return;
  if (panel?.press(event)) event.preventDefault();
});
