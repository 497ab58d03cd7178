// Plays a variant's tokens one after the other, and rings each in the cloud while it sounds.
(() => {
  const CONTEXT = 0.08; // seconds on each side of a token
  const FADE = 0.01;
  const GAP_MS = 350;
  let audio = null;
  let playing = null; // { button, plot, source }

  function ring(plot, at) {
    if (!plot?.data) return;
    const place = { x: [at ? [at[0]] : []], y: [at ? [at[1]] : []] };
    window.Plotly.restyle(plot, place, plot.data.length - 1);
  }

  function stop() {
    if (!playing) return;
    playing.source?.stop();
    playing.button.removeAttribute("aria-pressed");
    delete playing.button.dataset.playing;
    ring(playing.plot, null);
    playing = null;
  }

  async function load(clip) {
    const response = await fetch(clip.audio);
    return response.ok ? audio.decodeAudioData(await response.arrayBuffer()) : null;
  }

  function sound(run, buffer, clip) {
    const from = Math.max(0, clip.start - CONTEXT);
    const length = Math.min(buffer.duration, clip.end + CONTEXT) - from;
    const now = audio.currentTime;
    const fader = new GainNode(audio, { gain: 0 });
    fader.gain.setValueAtTime(0, now).linearRampToValueAtTime(1, now + FADE);
    fader.gain.setValueAtTime(1, now + length - FADE).linearRampToValueAtTime(0, now + length);
    run.source = new AudioBufferSourceNode(audio, { buffer });
    run.source.connect(fader).connect(audio.destination);
    run.source.start(now, from, length);
    return new Promise((done) => setTimeout(done, length * 1000 + GAP_MS));
  }

  Polytract.actions.playTokens = async (button) => {
    const again = playing?.button === button;
    stop();
    if (again) return;
    audio ??= new AudioContext();
    const own = (selector) => button.closest(selector).querySelector(".js-plotly-plot");
    const run = { button, plot: own(".panel") ?? own(".grid") };
    playing = run;
    button.setAttribute("aria-pressed", "true");
    try {
      for (const clip of JSON.parse(button.dataset.clips)) {
        const buffer = await load(clip);
        if (playing !== run || !buffer) break;
        button.dataset.playing = clip.name;
        ring(run.plot, clip.at);
        await sound(run, buffer, clip);
      }
    } finally {
      if (playing === run) stop();
    }
  };

  document.addEventListener("polytract:leave", stop);
})();
