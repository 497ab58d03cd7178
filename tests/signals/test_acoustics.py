import numpy as np
import pytest
from scipy import signal
from sklearn.decomposition import PCA

from analysis.signals.acoustics import POWER_FLOOR, band_edges, log_mel, mfcc
from analysis.signals.features import fit_projection, project, stack
from analysis.signals.plp import plp, plp_cepstra
from analysis.signals.speech import speech_by_energy


def tones(rate, seconds=0.5):
    time = np.arange(round(rate * seconds)) / rate
    return sum(0.05 * np.sin(2 * np.pi * hz * time + hz) for hz in range(110, 7000, 230))


def test_spectra_match_scipy_with_triangles_on_the_htk_scale():
    audio = np.random.default_rng(0).normal(0.2, 0.1, 8000)
    window = signal.get_window("hamming", 400)
    power = signal.ShortTimeFFT(window, 160, 16_000, mfft=512).spectrogram(
        audio, detr="constant", p0=0, p1=51
    )
    edges = 700 * np.expm1(np.linspace(0, np.log1p(7400 / 700), 42))[:, None]
    hz = np.linspace(0, 8000, 257)
    rising = (hz - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - hz) / (edges[2:] - edges[1:-1])
    expected = np.log(np.minimum(rising, falling).clip(0) @ power).T
    np.testing.assert_allclose(band_edges(), edges[:, 0], atol=1e-6)
    np.testing.assert_allclose(log_mel(audio, 16_000), expected, atol=1e-3)


@pytest.mark.parametrize("rate", [16_000, 22_050, 48_000])
def test_a_click_lands_on_its_frame(rate):
    audio = np.zeros(rate)
    audio[round(0.42 * rate)] = 1
    spectra = log_mel(audio, rate)
    assert spectra.shape == (101, 40)
    assert spectra.sum(axis=1).argmax() == 42
    assert spectra[0] == pytest.approx(np.log(POWER_FLOOR))


def test_features_do_not_depend_on_the_audio_rate():
    times = np.arange(10, 90) / 200
    np.testing.assert_allclose(
        plp(tones(44_100), 44_100, times), plp(tones(16_000), 16_000, times), atol=0.02
    )


def test_resampling_dims_no_band():
    hiss = np.random.default_rng(0).normal(0, 0.1, 16_000)
    change = log_mel(signal.resample(hiss, 48_000), 48_000) - log_mel(hiss, 16_000)
    assert np.abs(change[5:-5].mean(axis=0)).max() < 0.01


def test_a_long_recording_has_the_features_of_its_parts():
    audio, times = np.random.default_rng(0).normal(0, 0.1, 16_000 * 45), np.arange(4500) / 100
    late = audio[16_000 * 40 :]
    np.testing.assert_allclose(log_mel(audio, 16_000)[4002:], log_mel(late, 16_000)[2:], atol=1e-4)
    whole, part = plp(audio, 16_000, times), plp(late, 16_000, times[:500])
    np.testing.assert_allclose(whole[4002:], part[2:], atol=1e-4)


def test_loudness_moves_only_c0_and_the_log_energy():
    audio, times = np.random.default_rng(0).normal(0, 0.01, 8000), np.arange(100) / 200
    change = mfcc(log_mel(10 * audio, 16_000)) - mfcc(log_mel(audio, 16_000))
    assert change[:, 0] == pytest.approx(np.log(100) * np.sqrt(40), abs=0.01)
    assert np.abs(change[:, 1:]).max() < 0.01
    change = plp(10 * audio, 16_000, times) - plp(audio, 16_000, times)
    np.testing.assert_allclose(change, np.tile([0] * 12 + [2], (100, 1)), atol=1e-3)


def test_plp_matches_sidekit():
    """Values from audspec, postaud, dolpc, lpc2cep and lifter of SIDEKIT 1.4.3.2."""
    hz = np.linspace(0, 8000, 257)
    vowel = sum(1 / (1 + ((hz - formant) / 80) ** 2) for formant in (700, 1200, 2600))
    hiss = 1e-3 + 1 / (1 + ((hz - 5400) / 900) ** 2)
    expected = [
        [-0.31864, -0.766709, -0.257466, -0.471154, -0.12686, 0.097996,
         -0.264229, -0.030623, 0.172237, -0.192774, -0.147407, 0.133803],
        [-0.818089, -0.106156, -0.324987, -0.223301, -0.130231, -0.21005,
         -0.036176, -0.138427, -0.004674, -0.051787, 0.012591, 0.053298],
    ]  # fmt: skip
    np.testing.assert_allclose(plp_cepstra(np.stack([vowel, hiss])), expected, atol=1e-6)


@pytest.mark.parametrize("count", [0, 300])
def test_plp_of_silence_and_beyond_the_audio_is_finite(count):
    features = plp(np.zeros(1600), 16_000, np.arange(count) / 200)
    assert features.shape == (count, 13)
    assert np.isfinite(features).all()


def test_context_stays_within_its_utterance():
    joined = stack(np.arange(7.0)[:, None], np.array([0, 3, 7]), np.array([2, 3]), 5)
    assert joined.tolist() == [[0, 1, 2, 2, 2], [3, 3, 3, 4, 5]]


def test_projection_matches_scikit_learn():
    rng = np.random.default_rng(0)
    cepstra = signal.lfilter([1], [1, -0.9], rng.normal(size=(900, 4)), axis=0) * [5, 3, 2, 1] + 9
    starts, at = np.array([0, 400, 900]), np.arange(20, 880)
    ours = project(fit_projection(cepstra, starts, at), cepstra, starts, at)
    theirs = PCA(0.98, svd_solver="full").fit_transform(stack(cepstra, starts, at))
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("noise", [1e-4, 0.02])
def test_energy_keeps_closures_and_drops_pauses(noise):
    sounding = np.repeat([0, 1, 1, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0], 1600)
    audio = tones(16_000, 1.4) * sounding + np.random.default_rng(0).normal(0, noise, 22_400)
    speech = speech_by_energy(log_mel(audio, 16_000))
    assert speech[5::10].astype(int).tolist() == [0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0]


def test_digital_silence_is_not_speech():
    assert not speech_by_energy(log_mel(np.zeros(8000), 16_000)).any()
