// A viewer on its own, for a recording that is not in the results and so has no address.

import { exportMenu } from "./controls.mjs";
import { el, fill } from "./dom.mjs";
import { STOPS, jump } from "./keys.mjs";
import { NONE_LEFT, Notice, jumper, titleOf } from "./page-parts.mjs";
import { unpack } from "./requests.mjs";
import { hasDensities } from "./utterance.mjs";
import { Viewer } from "./viewer.mjs";

export class RecordingPage {
  constructor() {
    this.notice = new Notice();
    this.viewer = new Viewer({ onChange() {}, onNotice: this.notice.say });
    this.viewers = [this.viewer];
    this.root = el("div.pv-page");
  }

  show(config) {
    this.config = config;
    this.open(null);
  }

  leave() {}

  // `buffer` holds a payload, or is null for none. `files` are as `exportMenu` takes them.
  // `marks` are cautions for the captions of saved figures.
  open(buffer, files, marks = []) {
    const { viewer, config } = this;
    viewer.pause();
    viewer.utterance = null;
    fill(this.root);
    if (!buffer) return;
    const setting = { ...config.source, links: {}, marks: [...config.source.marks, ...marks] };
    viewer.show(unpack(buffer), setting, config.state);
    const tools = [hasDensities(viewer.utterance) && jumper(this, "multimodal"), exportMenu(this.viewers, files)];
    const head = el("header.pv-head", {}, titleOf(viewer.utterance), tools);
    fill(this.root, el("div.pv-main", {}, head, viewer.root), this.notice.root);
  }

  jump(kind, direction) {
    const stops = STOPS[kind](this.viewer.utterance, this.config.source);
    if (!jump(this.viewer, stops, direction)) this.notice.say(NONE_LEFT[kind]);
  }
}
