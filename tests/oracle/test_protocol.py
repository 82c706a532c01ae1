import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from refimpl.oracle.calling import PortError
from refimpl.oracle.encoding import DTYPES, dumps, encode, encode_binary
from refimpl.oracle.remote import read_reply
from tests.files.damage import damaged

results = arrays(st.sampled_from(DTYPES), array_shapes(min_dims=0, min_side=0, max_side=3))
numbers = st.integers(-300, 300) | st.floats() | st.sampled_from([10**400, "NaN", "1", None, []])


def reply(result):
    return json.dumps({"id": 7, "result": result}).encode()


def is_refused_or_read_as_written(line):
    try:
        answer = read_reply(line, 7).result
    except PortError as error:
        assert str(error).startswith("broke the protocol: ") and "\n" not in str(error)
        return
    written = json.loads(line)["result"]
    assert (answer.dtype.name, list(answer.shape)) == (written["dtype"], written["shape"])
    rounded = answer.dtype.type if answer.dtype.kind == "f" else float
    np.testing.assert_array_equal(answer.ravel(), [rounded(x) for x in written["data"]])


@given(results)
def test_an_array_survives_the_trip(array):
    line = dumps({"id": 7, "result": encode(array)})
    np.testing.assert_array_equal(read_reply(line, 7).result, array, strict=True)


@given(results)
def test_an_array_survives_the_trip_in_binary(array):
    entry, data = encode_binary(array.T)
    answer = read_reply(reply(entry), 7, io.BytesIO(data).read)
    np.testing.assert_array_equal(answer.result, array.T, strict=True)


@pytest.mark.parametrize(
    "fields",
    [
        {"result": {"dtype": "float32", "shape": [2], "bytes": 4}},
        {"result": {"dtype": "bool", "shape": [1], "bytes": 1}},
        {"result": encode(1), "seconds": "soon"},
    ],
)
def test_a_wrong_count_of_bytes_bool_or_time_is_refused(fields):
    with pytest.raises(PortError, match="broke the protocol"):
        read_reply(json.dumps({"id": 7} | fields).encode(), 7, io.BytesIO(b"\2" * 8).read)


@settings(max_examples=5 * settings().max_examples)
@given(results.flatmap(lambda array: damaged(reply(encode(array)))))
def test_damaged_bytes(line):
    is_refused_or_read_as_written(line)


@settings(max_examples=5 * settings().max_examples)
@given(st.sampled_from([*DTYPES, "object", []]), st.just([1]) | st.lists(numbers), numbers)
def test_senseless_fields(dtype, shape, value):
    is_refused_or_read_as_written(reply({"dtype": dtype, "shape": shape, "data": [value]}))


@pytest.mark.parametrize(
    "line", [b"[" * 10**5, b"\xff\n", b"\n", b'{"id":7}', b'{"id":6}', b"7"], ids=len
)
def test_a_line_that_is_no_reply(line):
    with pytest.raises(PortError, match="broke the protocol"):
        read_reply(line, 7)
