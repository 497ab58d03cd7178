"""One pair of phone and coil: its cloud of tokens, its variants to hear, and their contexts."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from dash import html
from dash.development.base_component import Component

from analysis.store import FRAME_RATE, Floats, Ints, PairEvidence, Phone
from app import widgets as w
from app.figures import tokens as plots
from app.figures.style import Figure, plain
from app.glossary import HINTS
from app.server.context import audio_url
from app.table import Column, Table, number, table
from app.view import View

COLOURINGS = {
    "variant": "variant",
    "before": "phone before",
    "after": "phone after",
    "order": "recording order",
}
SPACES = {"residual": "less the prediction", "measured": "as measured"}
_PLAYED_TOKENS = 12
_LINEAR_PREDICTION = (
    "This analysis has seen every token, so the prediction here is that of held-out linear "
    "regression."
)


@dataclass(frozen=True)
class Pair:
    view: View
    evidence: PairEvidence

    @property
    def phone(self) -> Phone:
        return self.view.frames.phones[self.evidence.phone]

    @property
    def residuals(self) -> bool:
        return self.view.choice("space", list(SPACES)) == "residual"

    @cached_property
    def column(self) -> int:
        return self.view.frames.coils.index(self.evidence.coil)

    @cached_property
    def tokens(self) -> Ints:
        """Those that were measured, as indices into `Frames.tokens`."""
        measured = np.isfinite(self.view.token_evidence.residuals[:, self.column, 0])
        return np.flatnonzero(measured & (self.view.frames.tokens.phone == self.evidence.phone))

    @cached_property
    def xy(self) -> Floats:
        found = self.view.token_evidence
        positions = found.residuals if self.residuals else found.positions
        return np.asarray(positions[self.tokens, self.column])

    @cached_property
    def variants(self) -> Ints:
        return np.asarray(self.view.token_evidence.variant[self.tokens, self.column]).clip(0)

    def neighbours(self, step: int) -> list[str]:
        names = [*(phone.ipa for phone in self.view.frames.phones), "#"]
        phones = self.view.frames.tokens.neighbour_phones(step)[self.tokens]
        return [names[phone] for phone in phones]

    def search_link(self, **params: int | list[str] | None) -> str:
        return self.view.to(
            "search", phones=[self.phone.label], coils=[self.evidence.coil], **params
        )

    def variant_name(self, variant: int) -> str:
        return f"Variant {variant + 1}" if len(self.evidence.shares) > 1 else "All tokens"


def _neighbour_groups(names: list[str]) -> dict[str, Ints]:
    commonest = [name for name, _ in Counter(names).most_common(plots.MOST_GROUPS)]
    groups = {name: np.flatnonzero(np.array(names) == name) for name in commonest}
    others = np.flatnonzero(~np.isin(names, commonest))
    return groups | ({"others": others} if len(others) else {})


def cloud_figure(pair: Pair, limits: Floats) -> Figure:
    view, frames = pair.view, pair.view.frames
    utterance = frames.tokens.utterance[pair.tokens]
    middles = (frames.tokens.start + frames.tokens.end)[pair.tokens] / 2
    times = np.round(middles * FRAME_RATE) / FRAME_RATE
    before, after = pair.neighbours(-1), pair.neighbours(1)
    hovers = [
        f"{plain(left)} <b>{plain(pair.phone.ipa)}</b> {plain(right)}"
        f"<br>{plain(frames.takes[take].name)} at {time:.2f} s"
        for left, right, take, time in zip(before, after, utterance, times, strict=True)
    ]
    links = [view.frame_link(*at, pair.evidence.coil) for at in zip(utterance, times, strict=True)]
    cloud = plots.Cloud(pair.xy, hovers, links)
    colouring = view.choice("colour", list(COLOURINGS))
    if colouring == "order":
        traces = plots.by_order(cloud, utterance, len(frames.takes))
    elif colouring == "variant":
        variants = range(max(len(pair.evidence.shares), 1))
        groups = {pair.variant_name(v): np.flatnonzero(pair.variants == v) for v in variants}
        traces = plots.by_group(cloud, groups)
    else:
        traces = plots.by_group(
            cloud, _neighbour_groups(before if colouring == "before" else after)
        )
    return plots.token_cloud(
        traces, pair.phone.ipa, pair.evidence.coil, limits, residuals=pair.residuals
    )


def token_table(pair: Pair) -> Table:
    frames, found = pair.view.frames, pair.view.token_evidence
    tokens, at = frames.tokens, (pair.tokens, pair.column)
    return [
        Column("utterance", None, [frames.takes[u].name for u in tokens.utterance[pair.tokens]]),
        Column("start", None, tokens.start[pair.tokens]),
        Column("end", None, tokens.end[pair.tokens]),
        *w.phone_columns([pair.phone] * len(pair.tokens)),
        Column("before_ipa", None, pair.neighbours(-1)),
        Column("after_ipa", None, pair.neighbours(1)),
        Column("coil", None, [pair.evidence.coil] * len(pair.tokens)),
        *(Column(name, None, found.positions[at][:, i]) for i, name in enumerate("xy")),
        *(
            Column(f"residual_{name}", None, found.residuals[at][:, i])
            for i, name in enumerate("xy")
        ),
        Column("variant", None, pair.variants + 1),
    ]


def _statement(evidence: PairEvidence) -> list[w.Children]:
    if evidence.verdict == "untested":
        return [f"With {w.counted(evidence.tokens, 'token')}, there are too few to test."]
    relation = "" if q_text(evidence.q_value).startswith("<") else "= "
    q = ["(", w.term("q", "q"), f" {relation}{q_text(evidence.q_value)})"]
    spread = w.term(f"{number(evidence.spread, '.1f')} times", "spread")
    if evidence.verdict == "discrete":
        apart = w.term(f"{number(evidence.separation_mm, '.1f')} mm apart", "separation")
        return [f"The tokens fall into {len(evidence.shares)} variants, ", apart, " ", *q, "."]
    if evidence.verdict == "continuous":
        return [
            "The tokens spread ",
            spread,
            " as widely as usual, with no distinct variants ",
            *q,
            ".",
        ]
    return ["No distinct variants ", *q, ", and ", spread, " the usual spread."]


def q_text(q_value: float | None) -> str:
    return "< 0.001" if q_value is not None and q_value < 0.001 else number(q_value, ".3f")


def _play_button(pair: Pair, variant: int) -> Component:
    """Its tokens are spread evenly over the session."""
    members = np.flatnonzero(pair.variants == variant)
    count = min(len(members), _PLAYED_TOKENS)
    frames = pair.view.frames
    clips = []
    for member in members[np.linspace(0, len(members) - 1, count).round().astype(int)]:
        token = pair.tokens[member]
        name = frames.takes[frames.tokens.utterance[token]].name
        clips.append(
            {
                "name": name,
                "audio": audio_url(pair.view.speaker_name, name),
                "start": float(frames.tokens.start[token]),
                "end": float(frames.tokens.end[token]),
                "at": pair.xy[member].tolist(),
            }
        )
    return html.Button(
        f"Play {count}",
        className="button play",
        **w.attrs(
            data_action="playTokens",
            data_clips=json.dumps(clips),
            data_hint="Tokens from across the session, each with 80 ms of its neighbours.",
        ),
    )


def _variant_row(pair: Pair, variant: int) -> Component:
    colour, _, glyph = plots.group_style(variant)
    count = int(np.count_nonzero(pair.variants == variant))
    if pair.view.text("colour", "variant") != "variant":
        glyph = ""  # the cloud now uses this shape for something else
    several = len(pair.evidence.shares) > 1
    name = html.Span(
        pair.variant_name(variant),
        className="coil",
        style={"--coil": colour},
        **w.attrs(data_glyph=glyph),
    )
    link = html.A(
        w.counted(count, "token") + (f", {count / len(pair.tokens):.0%}" if several else ""),
        href=pair.search_link(variant=variant + 1 if several else None),
    )
    return html.Div([_play_button(pair, variant), name, link], className="variant")


def context_table(pair: Pair) -> Table:
    contexts, phones = pair.evidence.contexts, pair.view.frames.phones

    def link(row: int) -> str:
        context = contexts[row]
        neighbour = {context.side: [phones[context.phone].label]}
        return pair.search_link(variant=context.variant + 1, **neighbour)

    return [
        Column("variant", "Variant", [context.variant + 1 for context in contexts]),
        Column("side", "Neighbour", [context.side for context in contexts]),
        *w.phone_columns([phones[context.phone] for context in contexts]),
        Column("tokens", "Tokens", [context.tokens for context in contexts], ",", link=link),
        Column("share", "Share", [c.share for c in contexts], ".0%", HINTS["context_share"]),
    ]


def _model_note(pair: Pair) -> Component:
    """The frames' modes, for comparison: they and the tokens are separate evidence."""
    view, at = pair.view, (pair.evidence.phone, pair.column)
    measures = view.phone_measures
    if not measures.multimodal[at]:
        return w.note("The model gives this coil one mode in every frame of this phone.")
    href = view.frames_link(phones=[pair.phone.label], coils=[pair.evidence.coil], modes="several")
    count = html.A(f"{measures.multimodal[at]:,}", href=href)
    share = f"{measures.frames[at[0]]:,} frames ({measures.multimodal_share[at]:.1%})"
    return w.note(
        ["The model gives this coil several modes in ", count, f" of this phone's {share}."]
    )


def details(pair: Pair) -> list[w.Children]:
    evidence = pair.evidence
    badge = html.Span(evidence.verdict, className=f"badge {evidence.verdict}")
    parts: list[w.Children] = [
        html.P([badge, " ", *_statement(evidence)], className="verdict"),
        *(_variant_row(pair, int(variant)) for variant in np.unique(pair.variants)),
    ]
    parts.append(_model_note(pair))
    if evidence.contexts:
        link = pair.view.download_link("contexts", phone=pair.phone.label, coil=evidence.coil)
        heading = html.H2("Contexts that go with a variant")
        parts += [html.Header([heading, w.download("CSV", link)]), table(context_table(pair))]
    elif evidence.verdict == "discrete":
        parts.append(w.note("No neighbouring phone goes with a variant more than chance allows."))
    if pair.view.analysed.in_sample:
        parts.append(w.note(_LINEAR_PREDICTION))
    return parts
