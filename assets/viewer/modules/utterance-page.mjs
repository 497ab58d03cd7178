// The utterance page: the list beside one viewer. Turning to another utterance skips Dash.

import { claim, flush, linksOf, remember, stateParams } from "./address.mjs";
import { exportMenu } from "./controls.mjs";
import { el, fill } from "./dom.mjs";
import { STOPS, jump } from "./keys.mjs";
import { NONE_LEFT, Notice, failure, jumper, multimodalJumper, titleOf } from "./page-parts.mjs";
import { latestOnly, load } from "./requests.mjs";
import { UtteranceList } from "./utterance-list.mjs";
import { hasDensities } from "./utterance.mjs";
import { Viewer } from "./viewer.mjs";

// What belongs to a place in one utterance, and so stays behind.
const NOWHERE = { time: null, zoom: null, selection: null, mode: null, overlay: null };

export class UtterancePage {
  #latest = latestOnly();

  constructor() {
    this.notice = new Notice();
    this.viewer = new Viewer({ onChange: () => this.#remember(), onNotice: this.notice.say });
    this.viewers = [this.viewer];
    this.list = new UtteranceList(this);
    this.head = el("header.pv-head");
    this.main = el("div.pv-main");
    this.root = el("div.pv-page.pv-with-list", {}, this.list.root, this.main, this.notice.root);
  }

  show({ source, name, state, list }) {
    this.source = source;
    this.list.show(source, list, source.look.hints);
    return this.#display(name, () => state, "replaceState");
  }

  leave() {
    this.#latest(null, () => {});
  }

  #params = () => ({ ...stateParams(this.viewer.state), ...this.list.params });

  #remember() {
    if (!this.viewer.playing) remember(this.#params);
  }

  filterChanged() {
    remember(() => this.list.params);
  }

  hrefOf(name, state = { ...this.viewer.state, ...NOWHERE }) {
    const path = `${this.source.routes.page}/${encodeURIComponent(name)}`;
    return Polytract.withParams(path + location.search, state.lanes ? stateParams(state) : {});
  }

  // `choose(utterance)` may give a stop to land on.
  open(name, choose) {
    this.viewer.pause();
    const stateFor = (utterance) => {
      const stop = choose?.(utterance);
      const place = stop && { time: stop.frame / utterance.frameRate, coil: stop.coil ?? this.viewer.state.coil };
      return { ...this.viewer.state, ...NOWHERE, ...place };
    };
    this.#display(name, stateFor, "pushState");
  }

  #display(name, stateFor, write) {
    const { source } = this;
    const links = linksOf(source, name);
    this.list.mark(name);
    const deliver = (utterance) => {
      const state = stateFor(utterance);
      this.viewer.pause();
      flush();
      history[write](null, "", this.hrefOf(name, state));
      claim();
      this.viewer.show(utterance, { ...source, links }, state);
      this.#drawHead(utterance, links);
      if (!this.viewer.root.isConnected) fill(this.main, this.head, this.viewer.root);
    };
    return this.#latest(load(links.utterance(name)), deliver, (message) => fill(this.main, failure(message)));
  }

  #drawHead(utterance, links) {
    const predicted = hasDensities(utterance);
    const files = [
      ["Mode and entropy tiers", "TextGrid", links.file("textgrid")],
      ["Frames", "CSV", links.file("frames")],
      ["Modes", "CSV", links.file("modes")],
    ];
    const compare = el("a.button", { hint: "Set this beside another speaker, analysis or take." }, "Compare");
    const aim = () => (compare.href = links.page(utterance.name, stateParams({ ...this.viewer.state, overlay: null }), "compare"));
    compare.onpointerdown = compare.onclick = aim;
    fill(
      this.head,
      titleOf(utterance),
      this.source.phones && jumper(this, "phone"),
      predicted && multimodalJumper(this, [this.source]),
      compare,
      exportMenu(this.viewers, predicted ? files : []),
    );
    aim();
  }

  async turn(direction) {
    await this.list.ready;
    // Counting from the marked row lets a held key run ahead of the loading.
    const marked = this.list.utterances.find(({ name }) => name === this.list.current);
    const [next] = this.list.beyond(marked?.index ?? this.viewer.utterance.index, direction);
    if (next) this.open(next.name);
  }

  async jump(kind, direction) {
    const { viewer, source } = this;
    const stops = (utterance) => STOPS[kind](utterance, source);
    if (jump(viewer, stops(viewer.utterance), direction)) return;
    await this.list.ready;
    const usable = (row) => (kind === "multimodal" ? row.multimodal : viewer.utterance.segments.length);
    const next = this.list.beyond(viewer.utterance.index, direction).find(usable);
    if (next) this.open(next.name, (utterance) => stops(utterance).at(direction > 0 ? 0 : -1));
    else this.notice.say(NONE_LEFT[kind]);
  }
}
