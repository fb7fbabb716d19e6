"""Files as people type them, and as Windows, editors and spreadsheets save them."""

import json
from pathlib import Path

import pytest

from tetris_agents.training.history import read_csv
from tetris_agents.weights import load_weights
from tetris_cli.play.profile import read_profile
from tetris_cli.play.saves import read_save
from tetris_cli.play.settings import Settings, read_settings
from tetris_env.replays.matches import read_any_replay

FIXTURES = Path(__file__).parents[1] / "game" / "fixtures"
AS_WINDOWS_SAVES = pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])

HEADER = "steps,seconds,cpu_seconds,game_overs"
PROGRESS = f"{HEADER}\n512,0.5,0.25,1.25\n2048,1.5,1,1250\n"
WITH_COMMAS = PROGRESS.replace(",", ";").replace(".", ",")
ROWS = [
    {"steps": 512, "seconds": 0.5, "cpu_seconds": 0.25, "game_overs": 1.25},
    {"steps": 2048, "seconds": 1.5, "cpu_seconds": 1, "game_overs": 1250},
]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "file").write_text(text, encoding, newline="\r\n")
        return tmp_path / "file"

    return save


@AS_WINDOWS_SAVES
def test_a_config_with_a_timing_and_an_opponent(bigtetris, saved, encoding):
    text = """
        Task = "Versus"   # préféré
        Opponent = " Random "
        games = "2"
        Max-Pieces = 3

        [Timing]
        Frames-Per-Row = [
            30,
            10.5,
        ]
        soft_drop = "Repeat"
    """
    report = json.loads(bigtetris("evaluate", "random", "--json", "--config", saved(text, encoding)).out)
    timing = report["rules"]["timing"]
    assert (report["opponent"], report["games"], report["max_pieces"]) == ("random", 2, 3)
    assert (timing["frames_per_row"], timing["soft_drop"]) == ([30, 10.5], "repeat")


@pytest.mark.parametrize(
    ("line", "status", "start"),
    [(r'opponent = "C:\Users\me"', 2, "error"), (r'opponent = "runs\first"', 0, "warning")],
)
def test_a_windows_path_in_double_quotes_gets_advice(bigtetris, saved, line, status, start):
    finished = bigtetris("rules", "--config", saved(line))
    assert finished.status == status and finished.err.startswith(f"bigtetris: {start}: ")
    assert "put a Windows path in single quotes" in finished.err
    assert bigtetris("rules", "--config", saved(line.replace('"', "'"))).err == ""


@AS_WINDOWS_SAVES
@pytest.mark.parametrize(
    ("pattern", "read"),
    [
        ("replay-v2-frames.json", read_any_replay),
        ("replay-v2-live-match.json", read_any_replay),
        ("data-v2-modes/profile.json", read_profile),
        ("data-v2-modes/saves/*.json", lambda path: read_save(path).opening()),
    ],
)
def test_a_stored_file_after_an_editor_has_reformatted_it(saved, pattern, read, encoding):
    (path,) = FIXTURES.glob(pattern)
    text = json.dumps(json.loads(path.read_text()), indent="\t", sort_keys=True)
    assert read(saved(text.replace(" B", " b").replace('"match"', '"Match"'), encoding)) == read(path)


@AS_WINDOWS_SAVES
def test_typed_weights(saved, encoding):
    text = """{"format": "BigTetris-Weights", "version": 1, "kind": "Linear", "command": "tapé",
        "settings": {"features": ["holes", "wells"]},
        "arrays": {"weights": {"shape": [2], "values": [-8, -5E-1]}}}
    """
    weights = load_weights(saved(text, encoding))
    assert (weights.kind, weights.command) == ("linear", "tapé")
    assert weights.arrays["weights"].tolist() == [-8, -0.5]


def test_a_setting_typed_into_the_profile_may_be_spelled_as_its_flag():
    assert read_settings({"Repeat-Delay": 90, "guide-line": True}) == Settings(
        repeat_delay=90, guide_line=True
    )


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(PROGRESS, id="as written"),
        pytest.param(WITH_COMMAS, id="decimal commas"),
        pytest.param(WITH_COMMAS.replace(";", "\t"), id="tabs and decimal commas"),
        pytest.param(f'{HEADER}\n512,"0,5","0,25","1,25"\n2048,"1,5",1,1250', id="quoted decimal commas"),
        pytest.param(f"sep=;\n{WITH_COMMAS}", id="a line that names the separator"),
        pytest.param(f"My run, seed 0, 2,048 steps\n;;;\n{WITH_COMMAS}", id="a title"),
        pytest.param(PROGRESS.replace(HEADER, "Steps,Seconds,CPU seconds,Game overs"), id="words"),
        pytest.param(PROGRESS.replace("\n", ",,\n"), id="empty columns"),
    ],
)
def test_progress_as_a_spreadsheet_saves_it(saved, text):
    assert read_csv(saved(text, "utf-16")) == ROWS


def test_a_column_of_notes_is_left_out_with_a_warning(saved):
    text = f'{HEADER},notes\n512,0.5,0.25,1.25,"slow, at first."\n2048,1.5,1,1250,'
    with pytest.warns(UserWarning, match="column 'notes' has no numbers"):
        assert read_csv(saved(text)) == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WITH_COMMAS.replace("1250", "1.250"), "row 3: game_overs must be a plain number.*'1.250'"),
        (PROGRESS.replace("1250", '"1,250"'), "row 3: game_overs must be a plain number.*'1,250'"),
        ("A title\n\n" + PROGRESS.replace("1250", "#DIV/0!"), "row 5: game_overs must be"),
        (PROGRESS.replace("1.5", ""), "row 3: seconds is empty"),
        (PROGRESS.replace("game_overs", "Seconds,lines"), "two columns named 'seconds'"),
    ],
)
def test_progress_that_could_be_misread_is_refused_by_row(saved, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_csv(saved(text))
