// Plays a stretch of an utterance. Each stretch becomes a WAV of its own, so that it starts, ends
// and loops on the very sample, which seeking in a longer file cannot do.

const HEADER_BYTES = 44;

function wav(samples, rate) {
  const header = new DataView(new ArrayBuffer(HEADER_BYTES));
  const tags = { 0: "RIFF", 8: "WAVEfmt ", 36: "data" };
  for (const [at, tag] of Object.entries(tags)) {
    new Uint8Array(header.buffer).set(new TextEncoder().encode(tag), at);
  }
  const bytes = samples.byteLength;
  const longs = { 4: HEADER_BYTES - 8 + bytes, 16: 16, 24: rate, 28: 2 * rate, 40: bytes };
  for (const [at, value] of Object.entries(longs)) header.setUint32(at, value, true);
  const shorts = { 20: 1, 22: 1, 32: 2, 34: 16 }; // PCM, mono, 2 bytes a sample, 16 bits
  for (const [at, value] of Object.entries(shorts)) header.setUint16(at, value, true);
  return new Blob([header, samples], { type: "audio/wav" });
}

// One element for the whole page: starting a sound ends the last.
const audio = Object.assign(new Audio(), { className: "pv-audio" });
let current = null;

export function stop() {
  if (!current) return;
  const { onStop, start, request } = current;
  const [time, finished] = [start + audio.currentTime, audio.ended];
  current = null;
  cancelAnimationFrame(request);
  audio.pause();
  onStop?.({ time, finished });
}

export function adjust({ speed = 1, loop = false }) {
  Object.assign(audio, { defaultPlaybackRate: speed, playbackRate: speed, loop });
}

// `onTime` is called before each painted frame with the time being heard.
export function play({ samples, rate }, [from, to], { onTime, onStop, onFail, ...manner }) {
  stop();
  const first = Math.max(Math.round(from * rate), 0);
  const mine = (current = { onStop, start: first / rate });
  if (!audio.isConnected) document.body.append(audio);
  const previous = audio.src;
  audio.src = URL.createObjectURL(wav(samples.subarray(first, Math.round(to * rate)), rate));
  URL.revokeObjectURL(previous);
  adjust(manner);
  audio.play().catch((error) => {
    if (current !== mine) return;
    stop();
    onFail?.(`The sound cannot be played: ${error.message}`);
  });
  const follow = () => {
    mine.request = requestAnimationFrame(follow);
    onTime?.(mine.start + audio.currentTime);
  };
  follow();
}

audio.addEventListener("pause", () => audio.paused && stop());
