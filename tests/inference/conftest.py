import pytest
import soundfile

from analysis.store import open_results


@pytest.fixture(scope="module")
def speaker(demo_results):
    return open_results(demo_results).speakers["demo"]


@pytest.fixture(scope="module")
def speech(speaker):
    """The first utterance, at 16 kHz."""
    return soundfile.read(speaker.audio_path(0))[0]


@pytest.fixture
def save(tmp_path):
    def write(samples, rate=16000, name="take.wav", **options):
        soundfile.write(tmp_path / name, samples, rate, **options)
        return tmp_path / name

    return write
