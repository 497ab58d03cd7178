// The 62 electrodes of an EPG palate, front row at the top.

import { contactsAt } from "./utterance.mjs";

const SIDE = 8;
const LARGEST = 320; // pixels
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

// The notes go below the palate, or beside it in a low, wide box.
export function drawPalatogram(pen, width, height, { utterance, overlay, contactPath, state, colours }) {
  const beside = height < 200 && width > height;
  const size = Math.min(beside ? height - 8 : Math.min(width - 16, height - 80), LARGEST);
  if (size < SIDE) return;
  const [x, y] = [(width - size) / 2 - (beside ? 45 : 0), (height - size) / 2 - (beside ? 0 : 10)];
  const contacts = contactsAt(utterance, state.time);
  const [other, otherName] = overlay?.epg
    ? [contactsAt(overlay, state.time + state.overlay.shift), "overlaid token"]
    : [contactPath && contactsAt({ epg: contactPath }, state.time), "EPG path"];
  drawContacts(pen, x, y, size, contacts, colours, other);

  const touched = contacts?.reduce((sum, on) => sum + on);
  const notes = [
    ["front", -10, 6],
    ["back", size + 10, size - 6],
    [contacts ? (utterance.epg.predicted ? `EPG path: ${touched} of 62` : `EPG: ${touched} of 62 touched`) : "No EPG here", size + 28, size / 2 - 7, colours.ink],
    [other ? `○ ${otherName}` : "", size + 43, size / 2 + 8],
  ];
  for (const [text, under, aside, fill = colours.muted] of notes) {
    if (beside) pen.text(text, x + size + 8, y + aside, { fill });
    else pen.text(text, width / 2, y + under, { fill, align: "center" });
  }
}
