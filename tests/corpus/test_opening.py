import os
import shutil
import unicodedata

import numpy as np
import pytest

from analysis.corpus.opening import open_corpus
from analysis.corpus.phones import likeliest_set, phone_of
from analysis.errors import CorpusError
from tests.corpus import writers
from tests.corpus.studies import CONFIG, RATE, ag501_study, put, take
from tests.support.corpora import REST_MM, write_mocha_speaker

LABELLED = CONFIG + '[labels]\nfiles = "**/*.lab"\n'


def only_speaker(folder):
    (speaker,) = open_corpus(folder).speakers
    return speaker


@pytest.mark.parametrize("flat", [False, True])
def test_mocha_needs_no_configuration(tmp_path, flat):
    write_mocha_speaker(tmp_path, "fsew0", utterances=2)
    write_mocha_speaker(tmp_path, "mbare0", utterances=2, labels=False, epg=False, velum=False)
    put(tmp_path / "fsew0/mocha-timit.txt", "001. One, at a café.\n\n002. Two.\n".encode("latin-1"))
    for path in list(tmp_path.glob("*/*")) if flat else []:
        path.rename(tmp_path / path.name)
    full, bare = open_corpus(tmp_path).speakers
    assert full.coils == ("LJ", "UL", "LL", "TT", "TB", "TD", "V")
    assert bare.coils == full.coils[:-1]
    assert [(each.name, each.text) for each in bare.recordings] == [
        ("mbare0_001", "One, at a café."),
        ("mbare0_002", "Two."),
    ]
    assert full.faults == full.problems == bare.faults == ()
    utterance = full.recordings[0].load()
    rest = [REST_MM[name] for name in ("li", "ul", "ll", "tt", "tb", "td", "v", "ui", "bn")]
    first = np.concatenate([utterance.coils.xy[0], utterance.references.xy[0]])
    np.testing.assert_allclose(first, rest, atol=0.15)
    assert (utterance.coils.rate, utterance.contacts.rate, len(utterance.segments)) == (
        500,
        200,
        22,
    )
    assert bare.recordings[0].load().segments == ()


def test_maps0_has_a_palate_and_no_velum(tmp_path):
    folder = write_mocha_speaker(tmp_path, "maps0", utterances=3, labels=False) / "maps0"
    sweep = np.tile(np.linspace(10, 55, 100), 4)
    height = 8 - ((sweep - 40) / 10) ** 2
    probe = np.column_stack([sweep, height, 0 * sweep])[:, None] * 100
    put(folder / "maps0_palate.ema", writers.est(probe, 500))
    speaker = only_speaker(tmp_path)
    assert ("V" in speaker.coils, len(speaker.recordings), speaker.problems) == (False, 3, ())
    x, y = speaker.palate.T
    assert (np.diff(x) > 0).all()
    np.testing.assert_allclose(y, 8 - ((x - 40) / 10) ** 2, atol=0.5)


def test_names_as_people_leave_them(tmp_path):
    config = CONFIG + "[utterances]\nspeaker_from = '([^/]+)/pos|([^/]+)/wav'"
    speaker = unicodedata.normalize("NFD", "Zoë [2]")
    folder = ag501_study(tmp_path / "my study" / "day one" / speaker, 3, config=None)
    put(tmp_path / "my study" / "corpus.toml", b"\xef\xbb\xbf" + config.encode())
    (folder / "pos/0001.pos").rename(folder / "pos/Take 10.POS")
    (folder / "wav/0001.wav").rename(folder / "wav/take 10.WAV")
    (folder / "pos/0002.pos").rename(folder / "pos/Take 9.pos")
    (folder / "wav/0002.wav").rename(folder / "wav/Take 9.wav")
    for litter in ("pos/._0003.pos", ".DS_Store", "__MACOSX/pos/0003.pos"):
        put(folder / litter, b"\0\5\x16\7")
    (folder / "loop").symlink_to(folder)
    found = only_speaker(tmp_path / "my study")
    assert (found.name, found.problems) == ("Zoë [2]", ())
    assert [each.name.lower() for each in found.recordings] == ["0003", "take 9", "take 10"]
    np.testing.assert_allclose(found.recordings[2].load().coils.xy, take(1).xy, atol=1e-4)


def test_a_name_that_spans_folders_has_no_slash(tmp_path):
    ag501_study(tmp_path / "controls" / "ana" / "2026" / "may", 1, config=None)
    patterns = "speaker_from = '^(controls/[a-z]+)/'\nsession_from = '(2026/[a-z]+)/'"
    put(tmp_path / "corpus.toml", f"{CONFIG}[utterances]\n{patterns}")
    speaker = only_speaker(tmp_path)
    assert (speaker.name, speaker.recordings[0].name) == ("controls_ana", "2026_may_0001")


def test_files_without_partners_are_reported(tmp_path):
    ag501_study(tmp_path, config=LABELLED)
    for number in (1, 2, 3):
        put(tmp_path / f"{number:04}.lab", writers.plain_lab(take(number).phones))
    (tmp_path / "wav/0001.wav").unlink()
    (tmp_path / "pos/0002.pos").unlink()
    speaker = only_speaker(tmp_path)
    assert [each.name for each in speaker.recordings] == ["0003", "0004"]
    assert {(each.utterance, each.kind) for each in speaker.problems} == {
        ("0001", "unpaired"),
        ("0002", "unpaired"),
        ("0004", "no-labels"),
    }


def test_two_speakers_are_not_mixed_up(tmp_path):
    ag501_study(tmp_path / "ana", 1, config=None)
    ag501_study(tmp_path / "ben", 1, config=None)
    put(tmp_path / "corpus.toml", CONFIG)
    with pytest.raises(CorpusError, match=r"would both be the audio.*speaker_from"):
        open_corpus(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("*.pos", "*.ema", "articulation.files .* matches nothing"),
        ("TD = 6", "TD = 7", "TD is given channel 7, which no file has.*Ch1, Ch2"),
        ("TD = 6", "[speakers.eve.audio]\nchannel = 1", r"\[speakers.eve\] matches no files"),
        ("TD = 6", '[utterances]\ntexts = "lost.csv"', "lost.csv: No such file"),
    ],
)
def test_settings_that_do_not_fit_the_files(tmp_path, old, new, message):
    with pytest.raises(CorpusError, match=message):
        open_corpus(ag501_study(tmp_path, 1, CONFIG.replace(old, new)))


def test_folders_that_are_no_corpus(tmp_path):
    with pytest.raises(CorpusError, match="does not exist"):
        open_corpus(tmp_path / "absent")
    with pytest.raises(CorpusError, match="is empty"):
        open_corpus(tmp_path)
    with pytest.raises(CorpusError, match="polytract init"):
        open_corpus(ag501_study(tmp_path, 1, config=None))


def test_recording_order_can_follow_the_clock(tmp_path):
    ag501_study(tmp_path, 3, CONFIG + '[utterances]\norder = "modified"')
    for name, time in (("0001", 30), ("0002", 10), ("0003", 20)):
        os.utime(tmp_path / f"pos/{name}.pos", (time, time))
    assert [each.name for each in only_speaker(tmp_path).recordings] == ["0002", "0003", "0001"]


def test_dropped_frames_become_gaps_and_shift_nothing(tmp_path):
    ag501_study(tmp_path, 1, CONFIG.replace("*.pos", "*.tsv").replace("TD = 6", "TD = 9"))
    lines = writers.ndi_b(take(1).xyz, RATE, numbers=[1, 2, 3, 4, 5, 9]).splitlines(True)
    put(tmp_path / "0001.tsv", b"".join(lines[:101] + lines[104:]))
    expected = take(1).xy
    expected[100:103] = np.nan
    np.testing.assert_allclose(only_speaker(tmp_path).recordings[0].load().coils.xy, expected)


def test_audio_rates_may_differ_within_a_speaker(tmp_path):
    ag501_study(tmp_path, 2, CONFIG.replace('"**/*.wav"', '["**/*.wav", "**/*.flac"]'))
    (tmp_path / "wav/0002.wav").unlink()
    put(tmp_path / "0002.flac", writers.sound(np.repeat(take(2).audio, 3), 48000, "FLAC"))
    rates = [each.load().audio_rate for each in only_speaker(tmp_path).recordings]
    assert rates == [16000, 48000]


def test_a_damaged_epg_costs_only_the_epg(tmp_path):
    ag501_study(tmp_path, 1, CONFIG + '[epg]\nfiles = "*.epg"\nrate = 100')
    put(tmp_path / "0001.epg", bytes(13))
    utterance = only_speaker(tmp_path).recordings[0].load()
    assert (utterance.contacts, [each.kind for each in utterance.problems]) == (None, ["epg"])


def test_epg_without_coils(tmp_path):
    config = 'format = 1\n[audio]\nfiles = "**/*.wav"\n[epg]\nfiles = "**/*.epg"'
    folder = write_mocha_speaker(tmp_path, utterances=1)
    put(folder / "corpus.toml", config)
    speaker = only_speaker(folder)
    utterance = speaker.recordings[0].load()
    assert (speaker.coils, utterance.coils, utterance.contacts.on.shape) == ((), None, (480, 8, 8))


@pytest.mark.parametrize(("scale", "unit"), [(1000, "ms"), (100, "10ms"), (16000, "samples")])
def test_labels_in_another_unit_name_the_setting_that_mends_them(tmp_path, scale, unit):
    ag501_study(tmp_path, 1, LABELLED)
    put(tmp_path / "0001.lab", writers.plain_lab(take(1).phones, scale))
    with pytest.raises(CorpusError, match=rf'0001.lab.*labels.unit = "{unit}"'):
        only_speaker(tmp_path).recordings[0].load()
    put(tmp_path / "corpus.toml", f'{LABELLED}unit = "{unit}"')
    assert only_speaker(tmp_path).recordings[0].load().segments[4].end == pytest.approx(0.5)


def test_seconds_read_as_milliseconds_are_refused(tmp_path):
    ag501_study(tmp_path, 1, f'{LABELLED}unit = "ms"')
    put(tmp_path / "0001.lab", writers.plain_lab(take(1).phones))
    with pytest.raises(CorpusError, match=r'labels.unit = "s"'):
        only_speaker(tmp_path).recordings[0].load()


def test_an_annotation_at_another_rate_than_its_audio_is_not_guessed(tmp_path):
    config = LABELLED.replace("*.lab", "*_annot.json")
    ag501_study(tmp_path, 1, config)
    annotation = writers.emu_annotation(take(1).phones).replace(b": 16000,", b": 20000,", 1)
    put(tmp_path / "0001_annot.json", annotation)
    with pytest.raises(CorpusError, match="at 20000 Hz, but the audio has 16000"):
        only_speaker(tmp_path).recordings[0].load()
    for unit, end in (("samples", 0.5), ("s", 0.4)):
        put(tmp_path / "corpus.toml", f'{config}unit = "{unit}"')
        assert only_speaker(tmp_path).recordings[0].load().segments[4].end == pytest.approx(end)


def text_ids(folder):
    return [each.text_id for each in only_speaker(folder).recordings]


@pytest.mark.parametrize("rule", ["", "[utterances]\ntext_from = '(\\d+)$'"])
def test_takes_with_the_same_words_are_one_text(tmp_path, rule):
    ag501_study(tmp_path, 3, LABELLED.replace("*.lab", "*.TextGrid") + rule)
    for number, word in enumerate(["pie", "shy", "Pie."], 1):
        words = [(0, 0.1, ""), (0.1, 1, "say"), (1, 1.7, word)]
        grid = writers.textgrid({"words": words, "phones": take(number).phones})
        put(tmp_path / f"{number:04}.TextGrid", grid)
    first, second, third = only_speaker(tmp_path).recordings
    assert first.text == "say pie"
    assert first.text_id == third.text_id != second.text_id


def test_takes_with_the_same_phones_are_one_text_unless_ids_are_given(tmp_path):
    ag501_study(tmp_path, 5, LABELLED)
    for number, said in enumerate(["a p a", "i p i", "sil a p sil a", "k", "k"], 1):
        phones = [(place / 5, (place + 1) / 5, x) for place, x in enumerate(said.split())]
        put(tmp_path / f"{number:04}.lab", writers.plain_lab(phones))
    assert text_ids(tmp_path) == ["1", "2", "1", "4", "5"]
    put(tmp_path / "corpus.toml", f"{LABELLED}[utterances]\ntext_from = '(\\d+)$'")
    assert text_ids(tmp_path) == ["1", "2", "3", "4", "5"]


def test_a_sentence_list_joins_takes_and_tells_whom_it_misses(tmp_path):
    ag501_study(tmp_path, 4, CONFIG + '[utterances]\nsentences = "said.txt"')
    put(tmp_path / "said.txt", "0001.wav : Yes, now.\n0002.wav : No.\n0003.WAV : yes now\n")
    assert text_ids(tmp_path) == ["yes now", "no", "yes now", "4"]
    assert [(p.kind, p.utterance) for p in only_speaker(tmp_path).problems] == [("text", "0004")]


def test_a_changed_setting_changes_the_reading(tmp_path):
    before = only_speaker(ag501_study(tmp_path / "a", 1)).reading
    assert only_speaker(shutil.copytree(tmp_path / "a", tmp_path / "b")).reading == before
    put(tmp_path / "a/corpus.toml", CONFIG.replace('"mm"', '"mm"\noffset = 0.01'))
    assert only_speaker(tmp_path / "a").reading != before


@pytest.mark.parametrize(
    ("phone_set", "label", "symbol", "ipa", "kind"),
    [
        ("mocha", "y", "y", "j", "approximant"),
        ("mocha", "eir", "eir", "ɛə", "diphthong"),
        ("mocha", "breath", "breath", "breath", "silence"),
        ("arpabet", "IY1", "IY", "i", "vowel"),
        ("arpabet", "AH0", "AH0", "ə", "vowel"),
        ("arpabet", "jh", "jh", "dʒ", "affricate"),
        ("sampa", "tS", "tS", "tʃ", "affricate"),
        ("sampa", '"2:', "2:", "øː", "vowel"),
        ("sampa", "C", "C", "ç", "fricative"),
        ("sampa", "t_h", "t_h", "tʰ", "stop"),
        ("sampa", "<p:>", "<p:>", "<p:>", "silence"),
        ("ipa", "t͡s", "t͡s", "t͡s", "affricate"),
        ("ipa", "ˈã", "ã", "ã", "vowel"),
        ("ipa", "aj", "aj", "aj", "diphthong"),
        ("ipa", "\\ng", "ŋ", "ŋ", "nasal"),
        ("ipa", "cough", "cough", "cough", "unknown"),
    ],
)
def test_phone_sets(phone_set, label, symbol, ipa, kind):
    phone = phone_of(label, phone_set)
    assert (phone.label, phone.ipa, phone.kind) == (symbol, ipa, kind)


def test_the_phone_set_is_told_from_the_labels():
    samples = {"mocha": "dh @ ii s", "arpabet": "DH AH0 S", "sampa": "D @ i: s", "ipa": "ð ə iː s"}
    assert {name: likeliest_set(text.split()) for name, text in samples.items()} == {
        name: name for name in samples
    }
