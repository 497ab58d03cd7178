from analysis.settings import LatentSettings
from tests.support.corpora import write_mocha_speaker

CONFIG = """format = 1
[utterances]
speaker = "one"
[audio]
files = "*/*.wav"
[epg]
files = "*/*.epg"
rate = 200
"""


def epg_only_results(built, made_once):
    """The speaker `one`: a single utterance, with EPG and neither coils nor labels."""

    def write(folder):
        write_mocha_speaker(folder, utterances=1, labels=False)
        (folder / "corpus.toml").write_text(CONFIG)

    return built("one-epg", made_once("one-epg-corpus", write), [LatentSettings(grid=8)])
