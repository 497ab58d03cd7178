"""Each utterance's sound, with the Range requests that seeking needs."""

from flask import Response, abort, send_file

from app.server import context

blueprint = context.data_blueprint("audio")


@blueprint.get("/audio/<speaker_name>/<utterance>")
def audio(speaker_name: str, utterance: str) -> Response:
    # Names are only looked up, never joined to a path.
    speaker = context.results().speakers.get(speaker_name) or abort(404)
    names = [take.name for take in speaker.frames.takes]
    if utterance not in names:
        abort(404)
    return send_file(speaker.audio_path(names.index(utterance)), conditional=True)
