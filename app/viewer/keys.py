"""The viewer's keys, for the help overlay. `assets/viewer/modules/keys.mjs` acts on them."""

KEYS = (
    ("Space", "Play or pause the selection or view; with Shift, from the cursor"),
    ("f", "Play the whole utterance"),
    ("← →", "Step one frame; with Shift, one phone"),
    ("↑ ↓", "Previous or next utterance"),
    ("m, p", "Next multimodal stretch; next filtered phone. Shift goes back"),
    ("w s, a d", "Zoom in and out; pan. The wheel zooms too"),
    ("q, e", "Show everything; show the selection"),
    ("Enter", "Select the phone under the cursor. Dragging selects too"),
    ("l, r", "Loop; change the playback speed"),
    ("c, z, x", "Focus on the next coil; close-up; trails"),
    ("Esc", "Close the tokens, the overlay, the selection or the focus"),
)
LIST_KEYS = (("/", "Filter the utterances by text"),)
