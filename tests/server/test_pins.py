import re
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.processes import ROOT

PINS = (ROOT / "constraints.txt").read_text()


def test_every_dependency_is_pinned_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    for wanted in map(Requirement, [*project["dependencies"], *extras["dev"], *extras["cluster"]]):
        if wanted.name != project["name"]:
            pinned = re.findall(rf"^{canonicalize_name(wanted.name)}==(\S+)", PINS, re.MULTILINE)
            assert pinned, f"{wanted.name} has no pin: run `make pins`"
            assert all(version in wanted.specifier for version in pinned), wanted


def test_the_pins_name_no_index():
    assert "://" not in PINS
