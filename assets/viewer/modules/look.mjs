// Colours and axis ticks.

const ROLES = ["surface", "ground", "raised", "ink", "muted", "line", "grid", "accent", "accent-soft"];

function readColours() {
  const style = getComputedStyle(document.documentElement);
  return Object.fromEntries(ROLES.map((role) => [role, style.getPropertyValue(`--${role}`).trim()]));
}

const known = {};

// The colours of base.css. Exports ask for "light", whatever is on screen.
export function colours(theme = document.documentElement.dataset.theme) {
  if (!known[theme]) {
    const { dataset } = document.documentElement;
    const shown = dataset.theme;
    dataset.theme = theme;
    known[theme] = readColours();
    dataset.theme = shown;
  }
  return known[theme];
}

// Round values from `low` to `high`, at most about `count` of them, each with its text.
export function ticks(low, high, count) {
  const rough = (high - low) / Math.max(count, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const found = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) {
    found.push([n * step, (n * step).toFixed(digits).replace("-", "−")]);
  }
  return found;
}

// A picture in one colour, as opaque at each pixel as `strength(index)`, from 0 to 255.
export function tinted(width, height, colour, strength) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d");
  const pixels = context.createImageData(width, height);
  for (let i = 0; i < width * height; i++) pixels.data[4 * i + 3] = strength(i);
  context.putImageData(pixels, 0, 0);
  Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: colour });
  context.fillRect(0, 0, width, height);
  return canvas;
}
