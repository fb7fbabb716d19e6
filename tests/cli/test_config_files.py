"""`bigtetris rules` and `--config`: what one prints the other reads, however a person then edits it."""

import tomllib

import pytest

from tetris_cli.config import LIMIT_BYTES
from tetris_env import PRESETS, TIMINGS, Rules

CLEAN = """\
rules = "guideline"
width = 12
hidden_rows = 3
teleport = true
top_out = "block_out"

[piece_set]
P = ["##", "##", "#."]
"""
CLEAN_RULES = PRESETS["guideline"].replace(
    width=12, hidden_rows=3, teleport=True, top_out="block_out", piece_set={"P": ["##", "##", "#."]}
)


def printed_rules(finished):
    assert (finished.status, finished.err) == (0, "")
    fields = tomllib.loads(finished.out)
    del fields["rules"]
    return Rules(**fields)


@pytest.fixture
def with_config(bigtetris, tmp_path):
    def run(content, *flags):
        path = tmp_path / "mon jeu préféré.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return bigtetris("rules", "--config", path, *flags)

    return run


@pytest.mark.parametrize("name", PRESETS)
def test_a_printed_preset_reads_back(bigtetris, with_config, name):
    printed = bigtetris("rules", name.upper())
    assert printed_rules(printed) == PRESETS[name]
    assert with_config(printed.out).out == printed.out


def test_custom_pieces_read_back(with_config):
    assert printed_rules(with_config(with_config(CLEAN).out)) == CLEAN_RULES


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(CLEAN.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(CLEAN.replace("\n", "\r\n").encode("utf-16"), id="UTF-16, as PowerShell's > writes it"),
        pytest.param(("\ufeff" + CLEAN).encode("utf-16-be"), id="big-endian UTF-16"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(CLEAN.replace("\n", "  \n\n \t\n"), id="blank lines and trailing spaces"),
        pytest.param(CLEAN.upper().replace("TRUE", "true"), id="capitals"),
        pytest.param(CLEAN.replace("_", "-"), id="hyphens"),
        pytest.param(CLEAN.replace("#", "X").replace(".", "_"), id="X and _"),
        pytest.param(CLEAN.replace('["##", "##", "#."]', '"""\n  ##\n  ##\n  #.\n"""'), id="a picture"),
        pytest.param(CLEAN.replace("12", '"12"').replace("true", '"Yes"'), id="quoted values"),
        pytest.param(CLEAN.replace("teleport = true", "no-teleport = false"), id="the negative flag"),
        pytest.param(
            "games = 3\nmute = true\n" + CLEAN + '[colors]\nP = "red"', id="other subcommands' keys"
        ),
    ],
)
def test_other_spellings_give_the_same_rules(with_config, content):
    assert printed_rules(with_config(content)) == CLEAN_RULES


def test_a_start_level_and_a_named_timing_read_back(bigtetris, with_config):
    printed = bigtetris("rules", "guideline", "--start-level", 7, "--timing", "NES").out
    assert printed_rules(with_config(printed)) == PRESETS["guideline"].replace(start_level=7, timing="nes")
    assert printed_rules(with_config(printed, "--rules", "mini")).timing == "nes"
    assert printed_rules(with_config(bigtetris("rules", "nes").out, "--rules", "mini")) == PRESETS["mini"]


@pytest.mark.parametrize("preset", ["nes", "guideline"])
def test_a_timing_table_changes_the_presets_timing_and_reads_back(with_config, preset):
    text = f'rules = "{preset}"\n[Timing]\nShift-Period = 0.5\nentry_delay = [3, 4]'
    expected = PRESETS[preset].replace(timing=TIMINGS[preset].replace(shift_period=0.5, entry_delay=(3, 4)))
    assert printed_rules(with_config(text)) == printed_rules(with_config(with_config(text).out)) == expected
    assert printed_rules(with_config(text, "--timing", "big")).timing == "big"


def test_flags_beat_the_file(with_config):
    finished = with_config(CLEAN, "--width", 30, "--no-teleport", "--piece-set", "sz")
    assert printed_rules(finished) == CLEAN_RULES.replace(width=30, teleport=False, piece_set="SZ")


def test_a_preset_given_as_a_flag_keeps_only_the_files_changes(bigtetris, with_config):
    wide_guideline = bigtetris("rules", "guideline", "--width", 30).out
    assert printed_rules(with_config(wide_guideline, "--rules", "mini")) == PRESETS["mini"].replace(width=30)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("hiden_rows = 2", "unknown key 'hiden_rows'. Did you mean 'hidden_rows'?"),
        ("[colours]\nT = 'red'", "unknown key 'colours'. Did you mean 'colors'?"),
        ("hidden_rows = 2\nhidden-rows = 3", "'hidden_rows' and 'hidden-rows' set the same thing"),
        ("hold = true\nno_hold = true", "'hold' and 'no_hold' set the same thing"),
        ("width = 12.5", "width cannot be 12.5"),
        ("width = true", "width cannot be True"),
        ("width = [12]", "width takes a number"),
        ("width = 300", "width must be a whole number from 4 to 256; got 300"),
        ("hold = 'maybe'", "hold cannot be 'maybe'"),
        ("timing = 'ness'", "Did you mean 'nes'?"),
        ("[timing]\nshift_dealy = 3", "Did you mean 'shift_delay'?"),
        (
            "[timing]\nlock_delay = 3\nlock-delay = 4",
            "'lock_delay' and 'lock-delay' in [timing] set the same",
        ),
        ("[timing]\nframes_per_row = 0", "frames_per_row must be from 0.001"),
        ("start_level = 30", "start_level must be a whole number from 0 to 29"),
        ("colors = 'red'", "'colors' must be a table"),
        ("width = 12\nrules = guideline", "line 2"),
        ("[piece_set]\nP = ['#.#']", "piece 'P' is disconnected"),
        (b"rules = '\xe9'", "not UTF-8 or UTF-16"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * (LIMIT_BYTES + 1), "larger than the limit", id="huge"),
    ],
)
def test_a_bad_file_is_refused_by_its_cause(with_config, content, cause):
    finished = with_config(content)
    assert (finished.status, finished.out) == (2, "")
    assert cause in finished.err
    assert len(finished.err.splitlines()) == 1
