from dataclasses import dataclass

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from analysis.arrays import Ints
from analysis.store.records import read_record, write_record

DTYPES = st.sampled_from(["?", "i1", "u1", "i2", "i4", "i8", "f4", "f8"])


@dataclass
class Holder:
    values: Ints


@given(arrays(DTYPES, array_shapes(min_side=0)))
def test_any_array_comes_back_exactly_and_read_only(tmp_path_factory, values):
    folder = tmp_path_factory.mktemp("records") / "holder"
    write_record(folder, Holder(values))
    back = read_record(folder, Holder).values
    np.testing.assert_array_equal(back, values, strict=True)
    assert not back.flags.writeable
