"""A build: for each speaker, read the recordings, run each analysis, and publish them together.

The stages are imported only when one has to run, so that a rebuild with nothing to do is quick.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from analysis.corpus.types import Corpus, Speaker
from analysis.settings import CleaningMethod, LatentSettings, Settings
from analysis.store.layout import RECORDINGS, SpeakerEntry
from analysis.store.provenance import analysis_provenance, recordings_provenance, stored_settings
from analysis.store.publishing import Publisher, publishing
from analysis.work import Work


def build(
    corpus: Corpus,
    out: Path,
    analyses: Sequence[Settings],
    work: Work,
    cleaning: CleaningMethod = "full",
) -> None:
    """Whatever `out` already holds from the same inputs, settings and code is not redone."""
    with publishing(out) as publisher:
        one_speaker = partial(_build_speaker, publisher, corpus, analyses, cleaning, work)
        work.share(one_speaker, corpus.speakers)


def _build_speaker(
    publisher: Publisher,
    corpus: Corpus,
    analyses: Sequence[Settings],
    cleaning: CleaningMethod,
    work: Work,
    speaker: Speaker,
) -> None:
    provenance = recordings_provenance(speaker, cleaning)
    recordings = publisher.finished(provenance)
    if recordings is None:
        from analysis.stages import write_recordings

        with publisher.drafting(provenance) as draft:
            write_recordings(draft, speaker, cleaning, work)
        recordings = draft.part

    current, outdated = publisher.earlier_parts(speaker.name, recordings)
    # An earlier analysis of other recordings is redone, so that a speaker's parts always agree.
    wanted = {each.name: each for each in (*stored_settings(outdated), *analyses)}
    if not speaker.coils:
        wanted = {"latent": wanted.get("latent", LatentSettings(seed=analyses[0].seed))}

    parts = {RECORDINGS: recordings, **current}
    for name, settings in wanted.items():
        provenance = analysis_provenance(settings, recordings)
        part = publisher.finished(provenance)
        if part is None:
            from analysis.stages import write_analysis

            with publisher.drafting(provenance) as draft:
                write_analysis(draft, recordings, settings, work.named(f"{speaker.name}, {name}"))
            part = draft.part
        parts[name] = part

    ids = {name: part.id for name, part in sorted(parts.items())}
    publisher.publish(speaker.name, SpeakerEntry(corpus.name, corpus.synthetic, ids))
