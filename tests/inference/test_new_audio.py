import numpy as np
import pandas as pd
import pytest
import soxr
from scipy.signal import butter, sosfilt

from analysis.errors import PolytractError
from analysis.inference import invert, stored_contacts
from analysis.store import CONTACT_CELLS, open_results
from app.commands.invert import run
from tests.latent.epg_only import epg_only_results
from tests.support.processes import polytract


def inverted(speaker, path, analysis="default"):
    return invert(speaker, analysis, path, max_seconds=60)


def tip_track(inversion):
    """By frame, and NaN outside speech."""
    track = np.full((len(inversion.hearing.log_mel), 2), np.nan)
    track[inversion.hearing.speech] = inversion.coils["TT"].mean
    return track


def typical_distance(first, second):
    count = min(len(first), len(second))
    return np.nanmedian(np.linalg.norm(first[:count] - second[:count], axis=1))


@pytest.mark.parametrize("analysis", ["default", "paper"])
def test_the_speakers_own_audio_gives_the_measured_positions(speaker, analysis):
    inversion, frames = inverted(speaker, speaker.audio_path(0), analysis), speaker.frames
    measured = frames.positions[: frames.starts[1], frames.coils.index("TT")]
    guess = np.broadcast_to(np.nanmean(measured, axis=0), measured.shape)
    assert typical_distance(tip_track(inversion), measured) < typical_distance(guess, measured) / 2
    assert not inversion.unlike
    assert np.isnan(inversion.coils["TT"].region).all()


def test_the_two_ways_to_say_r_are_heard(speaker):
    inversion, frames = inverted(speaker, speaker.audio_path(0)), speaker.frames
    phones = frames.tokens.phone[frames.token[inversion.hearing.speech]]
    is_r = np.array([frames.phones[phone].label == "r" for phone in phones])
    several = inversion.coils["TT"].n_modes > 1
    assert several[is_r].mean() > 0.7 > 0.2 > several[~is_r].mean()


def test_contacts_are_heard_in_quiet_audio_as_in_the_corpus(demo_results, speaker, speech, save):
    path = save(speech / 20, subtype="FLOAT")
    run(demo_results, path, path.with_suffix(".csv"), None, "latent")
    table = pd.read_csv(path.with_suffix(".csv"))
    assert (table.groupby("time").path.sum() == 1).all()
    chosen, epg = table[table.path], speaker.frames.palatograms
    truth = epg.on[(chosen.time * epg.rate).round().astype(int)].reshape(-1, 64)[:, CONTACT_CELLS]
    error = ((chosen.filter(like="contact_").to_numpy() - truth) ** 2).sum(axis=1).mean()
    assert error < 0.6 * truth.var(axis=0).sum()

    own = stored_contacts(speaker, 0)
    truth = epg.on[own.sample[own.on_path]].reshape(-1, 64)[:, CONTACT_CELLS]
    assert error == pytest.approx(((own.values[own.on_path] - truth) ** 2).sum(1).mean(), rel=0.3)


def test_a_model_of_a_moments_speech_does_not_vouch_for_audio(built, made_once):
    [speaker] = open_results(epg_only_results(built, made_once)).speakers.values()
    likeness = inverted(speaker, speaker.audio_path(0), "latent").likeness
    assert likeness.outcome == "caution"
    assert "too little to tell" in likeness.text
    with pytest.raises(PolytractError, match="no model `default`"):
        inverted(speaker, speaker.audio_path(0))


VARIANTS = {
    "quiet": lambda x: (x / 20, 16000, {"subtype": "FLOAT"}),
    "offset": lambda x: (x / 2 + 0.2, 16000, {"subtype": "FLOAT"}),
    "48 kHz FLAC": lambda x: (soxr.resample(x, 16000, 48000), 48000, {"format": "FLAC"}),
    "AIFF": lambda x: (x, 16000, {"format": "AIFF"}),
    "SPHERE": lambda x: (x, 16000, {"format": "NIST"}),
    "right channel": lambda x: (np.column_stack([0 * x, x]), 16000, {}),
    "time code": lambda x: (
        np.column_stack([0.9 * np.sign(np.sin(np.arange(len(x)) * 0.7)), x]), 16000, {}
    ),
}  # fmt: skip


@pytest.mark.parametrize("variant", VARIANTS)
def test_how_a_file_was_saved_does_not_matter(speaker, speech, save, variant):
    samples, rate, options = VARIANTS[variant](speech)
    other = inverted(speaker, save(samples, rate, **options))
    clean = inverted(speaker, speaker.audio_path(0))
    assert typical_distance(tip_track(other), tip_track(clean)) < 0.3
    assert not other.unlike


def test_mp3_gives_nearly_the_same_positions(speaker, speech, save):
    path = save(soxr.resample(speech, 16000, 44100), 44100, "take.mp3")
    other, clean = inverted(speaker, path), inverted(speaker, speaker.audio_path(0))
    assert typical_distance(tip_track(other), tip_track(clean)) < 1
    assert not other.unlike


CHANGES = {
    "a shorter tract": lambda x: soxr.resample(x, 16000, 12500),
    "a telephone": lambda x: sosfilt(butter(6, [300, 3400], "band", fs=16000, output="sos"), x),
    "a noisy room": lambda x: x + np.random.default_rng(0).normal(0, x.std() / 3, len(x)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_audio_unlike_the_speakers_is_called_so(speaker, speech, save, change):
    likeness = inverted(speaker, save(CHANGES[change](speech))).likeness
    assert likeness.outcome == "fail"
    assert "unlike demo's" in likeness.text


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [
        (np.zeros(16000), 16000, "no speech"),
        (np.ones(3) / 2, 16000, "no speech"),
        (np.zeros(0), 16000, "no sound"),
        (np.zeros(8000 * 61), 8000, "limit of 60 s"),
        (np.zeros((100, 9)), 16000, "8 channels"),
        (np.zeros(100), 200, "below 8000 Hz"),
    ],
)
def test_unusable_audio_is_refused_by_name(speaker, save, samples, rate, message):
    with pytest.raises(PolytractError, match=rf"take\.wav: .*{message}"):
        inverted(speaker, save(samples, rate))


def test_cut_missing_and_foreign_files_are_refused(speaker, speech, save, tmp_path):
    path = save(speech)
    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(PolytractError, match="cut short"):
        inverted(speaker, path)
    path.write_text("no audio")
    with pytest.raises(PolytractError, match="cannot be read as audio"):
        inverted(speaker, path)
    with pytest.raises(PolytractError, match=r"gone\.wav"):
        inverted(speaker, tmp_path / "gone.wav")


def test_the_command_writes_modes_and_one_path(demo_results, speech, save, tmp_path):
    done = polytract("invert", demo_results, save(speech), tmp_path / "out.csv")
    assert done.returncode == 0, done.stderr
    assert "resembles demo's" in done.stderr
    table = pd.read_csv(tmp_path / "out.csv")
    by_frame = table.groupby(["time", "coil"])
    assert (by_frame.path.sum() == 1).all()
    assert (by_frame.size() == by_frame.n_modes.first()).all()
    assert by_frame.weight.sum().between(0.8, 1.001).all()
    assert table.n_modes.max() > 1
    assert table.time.is_monotonic_increasing
    assert (set(table.utterance), set(table.unlike_speaker)) == ({"take"}, {False})


def test_the_command_never_writes_over_a_recording(demo_results, speech, save):
    for path in save(speech), save(speech, name="take.dat", format="WAV"):
        before = path.read_bytes()
        with pytest.raises(PolytractError, match="destroy a recording"):
            run(demo_results, path, path, None, None)
        assert path.read_bytes() == before


def test_the_command_asks_which_speaker_and_model(sparse_results, speech, save, tmp_path):
    arguments = sparse_results, save(speech), tmp_path / "out.csv"
    with pytest.raises(PolytractError, match="--speaker with one of fone0, mtwo0"):
        run(*arguments, None, None)
    with pytest.raises(PolytractError, match="no model `paper` of fone0"):
        run(*arguments, "fone0", "paper")
