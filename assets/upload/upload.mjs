// Sends a recording to app/pages/upload.py and shows the answer. The file stays in this tab, and
// is sent again for another model or for its table.

import { el, fill } from "../viewer/modules/dom.mjs";
import { latestOnly, unpack } from "../viewer/modules/requests.mjs";
import { download } from "../viewer/modules/saving.mjs";

const TABLE_LINK = "#table";
const BADGES = { pass: "✓ Like the speaker", caution: "! Cannot tell", fail: "✕ Unlike the speaker" };
const MARKS = { pass: "New audio", caution: "New audio, under a model of very little speech", fail: "New audio, unlike the speaker's" };
const latest = latestOnly();
const chooser = el("input", { type: "file", hidden: "", onchange: () => take(chooser.files[0]) });
let file = null;
const answers = new Map(); // for that file, by model

const host = () => document.getElementById("upload");

function say(state, ...parts) {
  if (!host()) return;
  host().dataset.upload = state;
  fill(document.getElementById("upload-status"), ...parts);
}

const refuse = (state, message) => say(state, el("span.badge.fail", {}, "Not done"), message);

async function send(address) {
  const { maxBytes, tooLarge } = host().dataset;
  if (file.size > maxBytes) throw new Error(`${file.name}: ${tooLarge}`);
  const request = `${address}&name=${encodeURIComponent(file.name)}`;
  const response = await fetch(request, { method: "POST", body: file }).catch(() => {
    throw new Error(`${file.name} could not be sent. Choose it again.`);
  });
  if (response.ok) return response;
  const explained = response.headers.get("Content-Type")?.startsWith("text/plain");
  throw new Error(explained ? await response.text() : `${file.name} was refused on its way to Polytract.`);
}

function show({ recording, likeness, tableName }) {
  if (!host()) return;
  const badge = BADGES[likeness.outcome];
  say("shown", el(`span.badge.${likeness.outcome}`, {}, badge), likeness.text);
  const marks = [MARKS[likeness.outcome]];
  Polytract.showRecording(recording.slice().buffer, [["Modes", "CSV", TABLE_LINK, tableName]], marks);
}

function invert() {
  if (!host()) return;
  if (!file) return say("empty");
  Polytract.showRecording(null);
  say("busy", `Listening to ${file.name}…`);
  const address = host().dataset.view;
  const answer = answers.get(address) ?? send(address).then((response) => response.arrayBuffer());
  answers.set(address, answer);
  answer.catch(() => answers.get(address) === answer && answers.delete(address));
  latest(answer.then(unpack), show, (message) => refuse("empty", message));
}

function take(chosen) {
  if (!chosen) return;
  file = chosen;
  answers.clear();
  chooser.value = "";
  invert();
}

document.body.append(chooser);
Polytract.actions.upload = () => chooser.click();
document.addEventListener("polytract:page", invert);
document.addEventListener("polytract:leave", () => latest(null, () => {}));
document.addEventListener("dragover", (event) => host() && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!host()) return;
  event.preventDefault();
  take(event.dataTransfer.files[0]);
});
document.addEventListener("click", async (event) => {
  const link = event.target.closest(`#upload a[href="${TABLE_LINK}"]`);
  if (!link) return;
  event.preventDefault();
  try {
    download(await (await send(host().dataset.table)).blob(), link.download);
  } catch (error) {
    refuse("shown", error.message);
  }
});
