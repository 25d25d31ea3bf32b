"""Files with a few stretches replaced or cut, for fuzzing."""

from hypothesis import strategies as st

_PIECES = [
    b"",
    b" ",
    b"\n",
    b"\t",
    b"\0",
    b"\xff",
    b" ||| ",
    b"=",
    b"NA",
    b"nan",
    b"1e999",
    b"-",
    b"9",
]


@st.composite
def damaged(draw, content):
    for _ in range(draw(st.integers(1, 3))):
        start, length = (
            draw(st.integers(0, len(content))),
            draw(st.sampled_from([0, 1, 4, 30, 9999])),
        )
        piece = draw(st.sampled_from(_PIECES) | st.binary(max_size=6))
        content = content[:start] + piece + content[start + length :]
    return content
