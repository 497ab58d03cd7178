"""What a page module tells the shell about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from dash.development.base_component import Component
from flask import Flask

from app.table import Table
from app.view import View

Filter = Literal["speaker", "analysis", "coils", "phones"]


def _always(view: View) -> bool:
    return True


@dataclass(frozen=True)
class Page:
    slug: str  # the first part of its path
    title: str
    layout: Callable[[View], Component]  # raises LinkError for an address that it cannot show
    filters: tuple[Filter, ...] = ("speaker", "analysis", "coils", "phones")  # those it obeys
    speaker_in_path: bool = False  # /slug/SPEAKER/... rather than ?speaker=
    offered: Callable[[View], bool] = _always  # whether the navigation lists it
    keys: tuple[tuple[str, str], ...] = ()  # for the help overlay: keys, and what they do
    tables: Mapping[str, Callable[[View], Table]] = field(default_factory=dict)  # for CSV
    routes: Callable[[Flask], None] | None = None


def has_coils(view: View) -> bool:
    return view.analysis_name is not None


def has_phones(view: View) -> bool:
    return view.analysis is not None and view.analysis.phones is not None
