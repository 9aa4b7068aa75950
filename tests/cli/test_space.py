"""`trimtab space`, and the limits on a problem file."""

import os
import re

import pytest

from support import error, problem_text

SPACES = "atf_prl_2x2 atf_prl_4x4 atf_prl_8x8 dedispersion expdist gemm hotspot microhh"


@pytest.mark.parametrize("name", SPACES.split())
def test_real_spaces_have_their_published_counts(trimtab, shared, name):
    path = shared / "spaces" / f"{name}.toml"
    published = re.match(r"# (\d+) valid configurations of (\d+)\.", path.read_text())

    space = trimtab.json("space", path)

    assert (space["valid"], space["cartesian"]) == tuple(map(int, published.groups()))


def test_a_space_is_described_with_its_default(trimtab):
    trimtab.write(
        "p.toml",
        """
        \ufeff[constants]
        n = 12
        [parameters]
        tile = "range(1, 21)"
        order = ["row", "column", "row"]
        [constraints]
        divides = "n % tile == 0 and tile > 1"
        [defaults]
        order = "column"
        """,
    )

    assert trimtab("space", "p.toml").stdout == (
        "tile   1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, ... 20 (20 values)\n"
        "order  row, column\n"
        "\n"
        "10 valid of 40\n"
        "default: tile=2 order=column\n"
    )
    assert trimtab.json("space", "p.toml", "--set", "n=7")["valid"] == 2


def test_limits_are_the_hosts_or_stated_defaults(trimtab):
    trimtab.env["CUDA_VISIBLE_DEVICES"] = ""
    parameters = {"threads": "range(cores)", "lanes": "range(warp_size)"}
    trimtab.write("p.toml", problem_text({"parameters": parameters}))

    assert trimtab.json("space", "p.toml")["valid"] == 32 * len(os.sched_getaffinity(0))
    assert "warp_size=32" in trimtab("space", "p.toml").stderr


def test_the_product_of_a_thousand_parameters_is_exact(trimtab):
    trimtab.write("p.toml", problem_text({"parameters": {f"p{i}": [0, 1] for i in range(1000)}}))

    assert trimtab.json("space", "p.toml")["cartesian"] == 2**1000


def test_a_parameter_may_have_a_million_values(trimtab):
    trimtab.write("p.toml", '[parameters]\np = "range(10**6)"')

    assert trimtab.json("space", "p.toml")["valid"] == 10**6


def test_a_space_too_large_to_count_is_estimated(trimtab):
    parameters = dict.fromkeys("abcdef", "range(1000)")
    constraints = ["(a * b + c * d + e * f + a * f + b * e) % 7 < 3"]
    trimtab.write("p.toml", problem_text({"parameters": parameters, "constraints": constraints}))

    space = trimtab.json("space", "p.toml")

    assert (space["cartesian"], space["valid"]) == (10**18, None)
    assert space["estimate"] == pytest.approx(10**18 * 3 / 7, rel=0.1)


LONG_LOOP = "[i for i in range(10**5) for j in range(10**5) if j < 0]"
PAST_LIMITS = {
    "file": (
        "p = [1]\n" + "#" * 2**24,
        "p.toml",
        "the file is larger than the limit of 16 MiB",
        'write long lists as expressions, such as "range(1, 1000)"',
    ),
    "parameters": (
        "".join(f"p{i} = [1]\n" for i in range(1001)),
        "p.toml:1002",
        "parameter 'p1000' is past the limit of 1,000 parameters",
        "tune fewer at a time, and make the others constants",
    ),
    "values": (
        'p = "range(10**6 + 1)"',
        "p.toml:2",
        "parameter 'p': 1000001 values pass the limit of 1,000,000, in \"range(10**6 + 1)\"",
        "use a larger step, or a shorter range",
    ),
    "endless values": (
        'p = "range(10**18)"',
        "p.toml:2",
        f"parameter 'p': {10**18} values pass the limit of 1,000,000, in \"range(10**18)\"",
        "use a larger step, or a shorter range",
    ),
    "steps": (
        f'p = "{LONG_LOOP}"',
        "p.toml:2",
        f"parameter 'p': evaluation passes the limit of 10,000,000 steps, in \"{LONG_LOOP}\"",
        "use shorter ranges and lists",
    ),
    "nested expression": (
        f'p = "{"(" * 201}1{")" * 201}"',
        "p.toml:2",
        f"parameter 'p': nesting passes the limit of 200, at column 201, in \"{'(' * 200}...\"",
        "write it with fewer levels",
    ),
    "nested file": (
        f"p = {'[' * 100000}1{']' * 100000}",
        "p.toml:2",
        "'p' nests deeper than the limit of 200",
        "flatten it",
    ),
    "overflow": (
        'p = "[2**64]"',
        "p.toml:2",
        "parameter 'p': integer overflow: the value does not fit in 64 bits, in \"[2**64]\"",
        "use smaller numbers, or floats such as 2.0",
    ),
}


@pytest.mark.parametrize("limit", PAST_LIMITS)
def test_past_a_limit_the_refusal_names_it(trimtab, limit):
    parameters, *expected = PAST_LIMITS[limit]
    trimtab.write("p.toml", f"[parameters]\n{parameters}\n")

    assert trimtab.refusal("space", "p.toml") == error(*expected)
