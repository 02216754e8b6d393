"""The codec gives back what it was given, and builds nothing else whatever it is fed."""

from collections import Counter, deque
from contextlib import suppress

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.values import draws, wire

ATOMS = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.text() | st.binary()
KEYS = ATOMS | st.tuples(ATOMS, ATOMS)
VALUES = st.recursive(
    ATOMS
    | st.floats(allow_nan=False)
    | st.complex_numbers(allow_nan=False)
    | st.integers(-(2**200), 2**200)
    | st.sets(KEYS),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS, inner),
    max_leaves=20,
)
FORGED = st.recursive(
    ATOMS | st.sampled_from([*"ltdsnfTAic", *wire.DTYPES, "|O", 0, 1, 2, bytes(8)]),
    st.lists,
    max_leaves=20,
)


def sent(value):
    return wire.unpack(wire.decode(wire.encode(wire.pack(value))), tensor=torch.from_numpy)


@given(VALUES)
def test_plain_values_come_back_equal(value):
    assert sent(value) == value


@given(
    arrays.arrays(
        st.sampled_from(list(wire.DTYPES.values())), arrays.array_shapes(min_dims=0, min_side=0)
    )
)
def test_arrays_keep_their_shape_type_and_values(array):
    np.testing.assert_array_equal(sent(array.T), array.T, strict=True)


def test_a_tensor_arrives_without_its_graph():
    tensor = (torch.arange(6.0, requires_grad=True) * 2).reshape(2, 3).T
    assert torch.equal(sent(tensor), tensor)
    assert not sent(tensor).requires_grad


def test_subclasses_arrive_as_their_plain_kind():
    class Sly(str):
        __eq__ = None

    values = sent([Sly("a"), Counter("a"), deque([1]), np.float32(0.5), range(1), 10**400])
    assert values == ["a", {"a": 1}, [1], 0.5, [0], 10**400]
    assert [type(value) for value in values] == [str, dict, list, float, list, int]


@given(st.binary() | FORGED.map(msgspec.msgpack.encode))
def test_any_bytes_give_plain_data_or_a_wire_error(data):
    with suppress(wire.WireError):
        wire.pack(wire.unpack(wire.decode(data)))  # would refuse anything but plain data


@pytest.mark.parametrize(
    "data",
    [
        b"\x91" * 100_000,
        b"\xdd\xff\xff\xff\xff",
        b"\x92\xa1l" * 200 + b"\x01",
        msgspec.msgpack.encode(["A", "<f8", [2**40, 2**40], b""]),
        msgspec.msgpack.encode(["A", "<f8", [10**9, 0], b""]),
        msgspec.msgpack.encode(["l", *[0] * 10**6]),
        msgspec.msgpack.encode(["A", "|O", [1], bytes(8)]),
        msgspec.msgpack.encode(["s", *[7] * 2000]),
        msgspec.msgpack.encode(msgspec.msgpack.Ext(1, b"")),
    ],
    ids=[
        "deep",
        "long",
        "nested",
        "huge array",
        "many rows",
        "many items",
        "objects",
        "colliding",
        "extension",
    ],
)
def test_a_hostile_message_is_refused(data):
    with pytest.raises(wire.WireError):
        wire.unpack(wire.decode(data))


def test_draws_are_the_bits_of_shake_128():
    """The first four bytes of SHAKE128("") are 7f 9c 2b a4, by the standard's test vector."""
    assert draws.unit("", (1,))[0] == (0xA42B9C7F + 0.5) / 2**32
