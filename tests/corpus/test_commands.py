"""`inspect`, `init` and `check`, as users run them."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from analysis.corpus.config import read_config
from analysis.corpus.opening import open_corpus
from analysis.errors import CorpusError
from app.cli import cli
from tests.corpus import writers as w
from tests.corpus.studies import CONFIG, NAMES, RATE, ag501_study, put, take
from tests.support.corpora import write_mocha_speaker
from tests.support.processes import polytract


def run(*words):
    return CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)


def mview_files(number, own):
    data = w.mview(own.xyz, RATE, NAMES, own.audio, own.phones, f"Sentence {number}.")
    return {f"F01_S{number:02}.mat": data}


def emu_files(number, own):
    bundle = f"0000_ses/u{number}_bndl/u{number}"
    munich = own.xyz[..., [1, 0, 2]] * [1, -1, 1]
    coils = {
        f"{bundle}.{name}": w.ssff_positions(munich[:, [index]], RATE, names=[name])
        for index, name in enumerate(["ul", "ll", "jw", "tt", "tm", "tb"])
    }
    return coils | {
        f"{bundle}.wav": w.sound(own.audio),
        f"{bundle}.fms": w.ssff({"fm": np.ones((9, 4), np.int16)}, 200),
        f"{bundle}_annot.json": w.emu_annotation(own.phones),
        "db_DBconfig.json": '{"levelDefinitions": []}',
    }


def mngu0_files(number, own):
    names = ["upperlip", "lowerlip", "jaw", "T1", "T2", "T3"]
    centimetres = own.xyz[..., [1, 0, 2]] * [0.1, -0.1, 0.1]
    return {
        f"ema/mngu0_s1_{number:04}.ema": w.est(centimetres, RATE, names=names),
        f"wav/mngu0_s1_{number:04}.wav": w.sound(own.audio),
        f"lab/mngu0_s1_{number:04}.lab": w.xlabel(own.phones),
    }


def table_files(number, own):
    return {
        f"take {number} ema.CSV": w.named_table(own.xyz, RATE, NAMES),
        f"take {number} mic.flac": w.sound(own.audio, kind="FLAC"),
        f"take {number}.lab": w.plain_lab(own.phones, 1000),
        "notes.csv": "who,when\nana,noon\n",
    }


@pytest.mark.parametrize("files", [mview_files, emu_files, mngu0_files, table_files])
def test_a_self_describing_corpus_needs_no_edit(tmp_path, files):
    for number in (1, 2, 3):
        for name, data in files(number, take(number)).items():
            put(tmp_path / name, data)
    assert "Fill in" not in run("init", tmp_path).output
    (speaker,) = open_corpus(tmp_path).speakers
    assert speaker.coils == ("LJ", "UL", "LL", "TT", "TB", "TD")
    assert speaker.faults == speaker.problems == ()
    utterance = speaker.recordings[1].load()
    np.testing.assert_allclose(utterance.coils.xy, take(2).xy[:, [2, 0, 1, 3, 4, 5]], atol=1e-4)
    assert [s.phone.label for s in utterance.segments] == [label for *_, label in take(2).phones]
    assert utterance.segments[4].end == pytest.approx(0.5)


def test_xrmb_needs_no_edit(tmp_path):
    pellets = take(1).xyz[:, [0, 1, 3, 4, 5, 5, 2, 2]][..., [0, 2]]
    pellets[:, 5, 0] -= 12
    put(tmp_path / "tp001.txy", w.xrmb(pellets[: round(len(pellets) / RATE * 145.6)]))
    put(tmp_path / "tp001.wav", w.sound(take(1).audio))
    put(tmp_path / "PAL.DAT", "-50000 10000\n-30000 12000\n-10000 4000\n")
    run("init", tmp_path)
    (speaker,) = open_corpus(tmp_path).speakers
    assert (speaker.coils, speaker.faults) == (("LJ", "UL", "LL", "TT", "TB", "TD", "TR"), ())
    np.testing.assert_allclose(speaker.recordings[0].load().coils.xy[9, 1], take(1).xy[8, 0])
    np.testing.assert_allclose(speaker.palate, [[10, 4], [30, 12], [50, 10]])


def test_an_ag501_study_needs_only_its_coil_map(tmp_path):
    for speaker in ("ana b", "Zoë (2)"):
        folder = ag501_study(tmp_path / speaker, 3, config=None)
        for number in (1, 2, 3):
            put(folder / f"rawpos/{number:04}.pos", w.ag501(take(number).xyz + 50, RATE))
            tiers = {"items": [(0, 1, "cough cough")], "sounds": take(number).phones}
            put(tmp_path / f"aligned/{speaker}/{number:04}.TextGrid", w.textgrid(tiers))
    assert "articulation.coils: say which channel" in run("init", tmp_path).output
    with pytest.raises(CorpusError, match="say which channel was on which articulator"):
        open_corpus(tmp_path)
    config = tmp_path / "corpus.toml"
    coils = "[articulation.coils]\nUL = 1\nTT = 4"
    put(config, config.read_text("utf-8").replace("[articulation.coils]", coils))
    speakers = open_corpus(tmp_path).speakers
    assert [(each.name, len(each.recordings)) for each in speakers] == [
        ("ana b", 3),
        ("Zoë (2)", 3),
    ]
    utterance = speakers[1].recordings[0].load()
    np.testing.assert_allclose(utterance.coils.xy, take(1).xy[:, [0, 3]], atol=1e-4)
    assert len(utterance.segments) == len(take(1).phones)


def test_init_tells_speakers_from_words_in_file_names(tmp_path):
    for number in range(8):
        for folder, prefix, shift in (("speakers", "ab", 15), ("words", ["cat", "dog"], 0)):
            stem = tmp_path / folder / f"{prefix[number % 2]}_{number}"
            xyz = take(number).xyz + shift * (number % 2)
            put(stem.with_suffix(".csv"), w.named_table(xyz[::5], RATE / 5, NAMES))
            put(stem.with_suffix(".wav"), w.sound(take(number).audio))
    for folder, names in (("speakers", ["a", "b"]), ("words", ["words"])):
        run("init", tmp_path / folder)
        assert [speaker.name for speaker in open_corpus(tmp_path / folder).speakers] == names


def write_takes(folder, texts):
    """`texts` maps a name to what is said. Takes differ in tempo, loudness and noise."""
    rng = np.random.default_rng(0)
    for name, text in texts.items():
        own, tempo = take(text), rng.uniform(0.95, 1.05)
        xyz = own.xyz[np.arange(0, len(own.xyz) - 1, 5 * tempo).astype(int)]
        audio = np.interp(np.arange(0, len(own.audio), tempo), range(len(own.audio)), own.audio)
        audio = audio * rng.uniform(0.5, 2) + rng.normal(0, 1e-3, len(audio))
        put(folder / f"{name}.csv", w.named_table(xyz, RATE / 5, NAMES))
        put(folder / f"{name}.wav", w.sound(audio))


@pytest.mark.parametrize(
    "scheme",
    ["ANAF{style}{text:02}", "{word}_{rep}", "{serial:04}_{word}_{style}", "s{text}r{rep}"],
)
def test_takes_of_one_text_are_found_whichever_part_of_the_name_tells(tmp_path, scheme):
    texts = {
        scheme.format(text=text, word=word, rep=rep, style=style, serial=4 * rep + text): text
        for text, word in enumerate(["cat", "dog", "hen", "owl"])
        for rep, style in enumerate(["NE", "IA", "MS"])
    }
    write_takes(tmp_path, texts)

    def kinds_of_problem_once_grouped_rightly():
        (speaker,) = open_corpus(tmp_path).speakers
        pairs = {(texts[each.name], each.text_id) for each in speaker.recordings}
        assert len(pairs) == len({text_id for _, text_id in pairs}) == 4
        return [problem.kind for problem in speaker.problems]

    assert "utterances.text_from: there seem to be 4 texts" in run("init", tmp_path).output
    assert kinds_of_problem_once_grouped_rightly() == []
    config = tmp_path / "corpus.toml"
    put(config, config.read_text("utf-8").replace("\ntext_from", "\n# text_from"))
    assert kinds_of_problem_once_grouped_rightly() == ["text"]


def test_names_that_repeat_over_different_texts_are_only_marked(tmp_path):
    write_takes(tmp_path, {f"{'abc'[text // 4]}_{text % 4}": text for text in range(12)})
    assert "do not sound alike" in run("init", tmp_path).output
    assert len({each.text_id for each in open_corpus(tmp_path).speakers[0].recordings}) == 12


def test_words_are_not_speakers_though_the_coils_sit_elsewhere(tmp_path):
    for text, word in enumerate(["aba", "iti", "uku"]):
        for rep in (1, 2):
            xyz = take(text).xyz[::5] + 3 * text
            put(tmp_path / f"{word}_{rep}.csv", w.named_table(xyz, RATE / 5, NAMES))
            put(tmp_path / f"{word}_{rep}.wav", w.sound(take(text).audio))
    run("init", tmp_path)
    assert len(open_corpus(tmp_path).speakers) == 1


def test_init_knows_usual_speaker_codes_and_leaves_out_the_bite_plate(tmp_path):
    write_takes(tmp_path, {"ema_f1_001": 0, "ema_m3_002": 1, "ema_m3_BitePlate": 2})
    assert "ema_m3_BitePlate is not speech" in run("init", tmp_path).output
    found = [(s.name, [r.name for r in s.recordings]) for s in open_corpus(tmp_path).speakers]
    assert found == [("f1", ["ema_f1_001"]), ("m3", ["ema_m3_002"])]


def test_init_finds_a_prompt_list_in_which_each_speaker_has_an_order(tmp_path):
    said = {"ana": ["yes", "no", "yes"], "ben": ["no", "no", "yes"]}
    rows = [f"{who}/{n:04}.wav,{text}\n" for who in said for n, text in enumerate(said[who], 1)]
    put(tmp_path / "Prompts.csv", "".join(rows))
    for speaker in said:
        ag501_study(tmp_path / speaker, 3, config=None)
    run("init", tmp_path)
    config = tmp_path / "corpus.toml"
    put(config, config.read_text("utf-8").replace("coils]", "coils]\nTT = 4"))
    speakers = open_corpus(tmp_path).speakers
    assert {each.name: [r.text_id for r in each.recordings] for each in speakers} == said


def test_a_folder_of_derived_files_is_no_speaker(tmp_path):
    ag501_study(tmp_path / "input", 1, config=None)
    put(tmp_path / "output/csv/0001.csv", w.named_table(take(1).xyz, RATE, NAMES))
    put(tmp_path / "output/emawav/emawav_0001.wav", w.sound(take(1).audio))
    run("init", tmp_path)
    config = read_config(tmp_path / "corpus.toml")
    assert (config.utterances.speaker_from, config.articulation.files) == (
        None,
        ["input/pos/*.pos"],
    )


def test_check_says_when_there_are_too_few_texts_to_build(tmp_path):
    assert "needs at least 3" in " ".join(run("check", ag501_study(tmp_path, 2)).output.split())


def test_init_on_mocha_writes_down_what_is_read_anyway(tmp_path):
    corpus = write_mocha_speaker(tmp_path / "mocha", utterances=2)
    write_mocha_speaker(corpus, "mbare0", utterances=2, velum=False, labels=False)
    before = [(s.name, s.coils) for s in open_corpus(corpus).speakers]
    run("init", corpus, "--out", tmp_path / "mocha.toml")
    assert [(s.name, s.coils) for s in open_corpus(tmp_path / "mocha.toml").speakers] == before


def test_init_never_overwrites(tmp_path):
    with pytest.raises(CorpusError, match="exists already"):
        run("init", ag501_study(tmp_path, 1))
    assert (tmp_path / "corpus.toml").read_text() == CONFIG


def test_inspect(tmp_path):
    xyz = take(1).xyz[:9, :2].copy()
    xyz[:2, 1] = np.nan
    path = put(tmp_path / "a.pos", w.ag501(xyz, RATE))
    found = json.loads(run("inspect", path, "--json").output)
    (track,) = found["tracks"]
    assert (track["rate"], track["frames"], found["tiers"], found["audio"]) == (250, 9, [], None)
    assert track["channels"][1]["first"] == pytest.approx(xyz[2, 1])
    assert [channel["missing"] for channel in track["channels"]] == [0, 2]
    assert "9 frames at 250 Hz" in run("inspect", path).output


def test_users_text_cannot_steer_the_terminal(tmp_path):
    path = put(tmp_path / "a.mat", w.mview(take(1).xyz[:3, :1], RATE, ["\x1b[2J[bold]"]))
    assert "\\x1b[2J[bold]" in run("inspect", path).output


def test_check_lists_what_is_missing_and_draws_the_coils(tmp_path):
    ag501_study(tmp_path, config=CONFIG.replace("TD =", '"$\\\\x$" ='))
    (tmp_path / "wav/0002.wav").unlink()
    result = run("check", tmp_path, "--json", "--picture", tmp_path / "coils.png")
    report = json.loads(result.output)
    assert (result.exit_code, report["speakers"][0]["read"]) == (0, 3)
    problem = report["problems"][0]
    assert (problem["utterance"], problem["coil"], problem["kind"]) == ("0002", None, "unpaired")
    assert (tmp_path / "coils.png").read_bytes().startswith(b"\x89PNG")


def test_check_and_build_both_stop_at_a_flipped_axis(tmp_path):
    corpus = ag501_study(tmp_path / "study", config=CONFIG.replace('"-x"', '"+x"'))
    checked = run("check", corpus)
    assert (checked.exit_code, 'articulation.back = "-x"' in checked.output) == (1, True)
    built = polytract("build", corpus, "--out", tmp_path / "results")
    assert (built.returncode, 'articulation.back = "-x"' in built.stderr) == (1, True)
    assert "Traceback" not in built.stderr
