// Figures for print: the screen's own drawing code, in light colours, under a caption.

import { el } from "./dom.mjs";
import { colours } from "./look.mjs";
import { drawMidsagittal } from "./midsagittal.mjs";
import { drawPalatogram } from "./palatogram.mjs";
import { CanvasPen, SvgPen, textWidth } from "./pens.mjs";
import { drawCursor, drawLanes, layOut } from "./timeline.mjs";
import { hasDensities, segmentAt } from "./utterance.mjs";

const PNG_SCALE = 4; // 384 dots to the inch at the size on screen
const PRINT_DETAIL = 4;
const CAPTION_LINE = 18;
const TIMELINE_WIDTH = 1000;

// Each gives [width, height, draw].
const FIGURES = {
  midsagittal: (scene) => [720, 500, (pen) => drawMidsagittal(pen, 720, 500, scene)],
  palatogram: (scene) => [300, 340, (pen) => drawPalatogram(pen, 300, 340, scene)],
  timeline(scene) {
    const layout = layOut(scene, TIMELINE_WIDTH, Infinity);
    const draw = (pen) => {
      drawLanes(pen, layout, scene);
      drawCursor(pen, layout, { ...scene, state: { ...scene.state, zoom: null } });
    };
    return [TIMELINE_WIDTH, layout.height, draw];
  },
};

function caption({ utterance, frame, marks, contactPath }) {
  const { speaker, name, analysis, frameRate } = utterance;
  const phone = segmentAt(utterance, frame)?.ipa;
  const moment = `${(frame / frameRate).toFixed(2)} s${phone ? ` /${phone}/` : ""}`;
  const facts = [speaker, name, moment, analysis && `analysis ${analysis}`].filter(Boolean);
  return [facts.join(" · "), [...marks, ...(contactPath ? ["EPG path: GTM, in-sample"] : [])].join(" · ")];
}

// On screen, the lanes explain themselves on hover.
function laneKey({ utterance, overlay, state: { lanes, path } }) {
  const predicted = hasDensities(utterance);
  const positions = predicted && (lanes.includes("x") || lanes.includes("y"));
  const parts = [
    predicted && lanes.includes("entropy") && "Black bar: multimodal frames",
    positions && "Band: central 90% of the prediction",
    positions && "Black dots: modes",
    positions && path && "Dotted: path",
    overlay && lanes.some((lane) => lane !== "entropy") && `Dashed: ${overlay.name}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Saves what `draw(pen)` draws, on white, as "svg" or "png".
export function saveDrawing(stem, format, width, height, draw) {
  const canvas = document.createElement("canvas");
  const pen = format === "svg" ? new SvgPen(width, height) : new CanvasPen(canvas, width, height, PNG_SCALE);
  pen.rect(0, 0, width, height, { fill: colours("light").surface });
  draw(pen);
  if (format === "png") return canvas.toBlob((blob) => download(blob, `${stem}.png`));
  const text = new XMLSerializer().serializeToString(pen.root);
  download(new Blob([text], { type: "image/svg+xml" }), `${stem}.svg`);
}

// Several scenes are set side by side, or for timelines one above the other.
export function saveFigure(figure, format, scenes) {
  const print = colours("light");
  const parts = scenes.map((shown) => {
    const scene = { ...shown, colours: print, detail: PRINT_DETAIL };
    const [width, height, draw] = FIGURES[figure](scene);
    const lines = [...caption(scene), figure === "timeline" && laneKey(scene)].filter(Boolean);
    const top = lines.length * CAPTION_LINE + 8;
    const widest = Math.max(width, ...lines.map((line) => textWidth(line, { size: 12 }) + 20));
    return { lines, top, draw, width: Math.ceil(widest), height: top + height };
  });
  const stacked = figure === "timeline";
  const total = (side, added) => parts.reduce((sum, part) => (added ? sum + part[side] : Math.max(sum, part[side])), 0);
  const stem = [...scenes.map(({ utterance }) => utterance.fileName), figure].join("-");
  saveDrawing(stem, format, total("width", !stacked), total("height", stacked), (pen) => {
    let [x, y] = [0, 0];
    for (const part of parts) {
      part.lines.forEach((line, i) => pen.text(line, x + 10, y + 12 + i * CAPTION_LINE, { fill: print.ink, size: 12 }));
      pen.within(x, y + part.top, part.width, part.height - part.top, () => part.draw(pen));
      if (stacked) y += part.height;
      else x += part.width;
    }
  });
}
