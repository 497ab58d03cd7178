// Brings to life the element that app/viewer/mount.py puts in a page. Dash may replace that
// element at any time, so each kind of page keeps its own tree and moves in again.

import { ComparePage } from "./modules/compare-page.mjs";
import { handleKey } from "./modules/keys.mjs";
import { stop } from "./modules/player.mjs";
import { RecordingPage } from "./modules/recording-page.mjs";
import { UtterancePage } from "./modules/utterance-page.mjs";

const KINDS = { utterance: UtterancePage, compare: ComparePage, recording: RecordingPage };
const pages = {};
let page = null;
let shown = null;
let leaving = false;

// Until its data arrives a page still shows the last utterance, which the keys must leave alone.
async function show(next, config, text) {
  next.root.ariaBusy = "true";
  await next.show(config);
  if (text === shown && !leaving) next.root.ariaBusy = null;
}

function moveIn() {
  const host = document.querySelector("[data-viewer]");
  const text = host?.dataset.viewer ?? null;
  if (text === shown && (!host || host.contains(page.root))) return;
  const config = text && JSON.parse(text);
  const next = config && (pages[config.kind] ??= new KINDS[config.kind]());
  if (page !== next) page?.root.remove();
  if (next && !host.contains(next.root)) host.append(next.root);
  if (text !== shown) {
    stop();
    leaving = false;
    if (next) show(next, config, text);
  }
  [page, shown] = [next, text];
}

new MutationObserver(moveIn).observe(document.body, {
  subtree: true,
  childList: true,
  attributeFilter: ["data-viewer"],
});
moveIn();

Polytract.showRecording = (...given) => pages.recording.open(...given);

document.addEventListener("polytract:leave", () => {
  leaving = true;
  stop();
  page?.leave();
});
document.addEventListener("polytract:theme", () => page?.viewers.forEach((viewer) => viewer.redraw()));
// Before the shell's own listener, which closes menus on Escape.
document.addEventListener("keydown", (event) => page && !leaving && !page.root.ariaBusy && handleKey(event, page.viewer, page), true);
