"""Ways in which files get damaged."""

from hypothesis import strategies as st


@st.composite
def damaged(draw, data):
    """The bytes with a few changed, a stretch lost or zeroed, or the end cut off."""
    data = bytearray(data)
    random = draw(st.randoms(use_true_random=True))  # Hypothesis would favour the first bytes
    start = random.randrange(len(data))
    stop = min(start + random.randint(1, 40), len(data))
    match draw(st.sampled_from(["change", "lose", "zero", "cut"])):
        case "change":
            for _ in range(random.randint(1, 3)):
                data[random.randrange(len(data))] = random.randrange(256)
        case "lose":
            del data[start:stop]
        case "zero":
            data[start:stop] = bytes(stop - start)
        case "cut":
            del data[start:]
    return bytes(data)


def each_byte_flipped(data):
    for position in range(len(data)):
        yield data[:position] + bytes([data[position] ^ 0x48]) + data[position + 1 :]
