// The 62 electrodes of an EPG palate, front row at the top.

import { contactsAt } from "./utterance.mjs";

const SIDE = 8;
const exists = (row, column) => row > 0 || (column > 0 && column < SIDE - 1);

// `values` has 64 entries from 0 (free) to 1 (touched), or is null where there is no EPG.
export function drawContacts(pen, x, y, size, values, colours, outlined) {
  const cell = size / SIDE;
  const gap = Math.max(cell * 0.08, 0.75);
  for (let i = 0; i < SIDE * SIDE; i++) {
    const [row, column] = [Math.floor(i / SIDE), i % SIDE];
    if (!exists(row, column)) continue;
    const box = [x + column * cell + gap, y + row * cell + gap, cell - 2 * gap, cell - 2 * gap];
    pen.rect(...box, values ? { fill: colours.raised } : { stroke: colours.line });
    if (values?.[i]) pen.rect(...box, { fill: colours.ink, alpha: values[i] });
    if (outlined?.[i]) {
      const dot = { fill: colours.surface, stroke: colours.accent, width: 1.5 };
      pen.circle(box[0] + box[2] / 2, box[1] + box[3] / 2, cell * 0.18, dot);
    }
  }
}

export function drawPalatogram(pen, width, height, { utterance, overlay, state, colours }) {
  const size = Math.min(width - 16, height - 80);
  if (size < SIDE) return;
  const [x, y] = [(width - size) / 2, (height - size) / 2 - 10];
  const contacts = contactsAt(utterance, state.time);
  const other = overlay?.epg && contactsAt(overlay, state.time + state.overlay.shift);
  drawContacts(pen, x, y, size, contacts, colours, other);
  const label = { fill: colours.muted, align: "center" };
  const touched = contacts?.reduce((sum, on) => sum + on);
  pen.text("front", width / 2, y - 10, label);
  pen.text("back", width / 2, y + size + 10, label);
  const summary = contacts ? `EPG: ${touched} of 62 touched` : "No EPG here";
  pen.text(summary, width / 2, y + size + 28, { ...label, fill: colours.ink });
  if (other) pen.text("○ overlaid token", width / 2, y + size + 43, label);
}
