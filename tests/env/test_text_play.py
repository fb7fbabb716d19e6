"""`TextPlay`: what it shows, and how it reads the forms in which models write a move."""

import contextlib
import random
import re

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

from tetris_env import Action, Button, Game
from tetris_env.wrappers import TextPlay
from tetris_env.wrappers.answers import MAX_ANSWER_LENGTH

from .matches import VERSUS
from .pairs import IDS_WITH_EXTRAS
from .pictures import FRAMES, KEYS, MOVES, PLACEMENTS, PRESETS

IDS = [KEYS, PLACEMENTS, MOVES]


class Spy(gym.Wrapper):
    action = None

    def step(self, action):
        self.action = action
        return self.env.step(action)


def reading_of(answer, env_id, queue="TO", rules="guideline"):
    """The action that was played; or, if none was, the reply."""
    env = TextPlay(spy := Spy(gym.make(env_id, rules=rules)))
    env.reset(seed=0, options={"queue": queue})
    prompt, *_, info = env.step(answer)
    assert info["unreadable"] == (spy.action is None)
    return re.search("was not played: (.*)", prompt)[1] if spy.action is None else spy.action


KEY_ANSWERS = {
    Action.LEFT: [
        "left",
        "LEFT\r\n",
        "**Move Left**",
        "Action.LEFT",
        "moveLeft",
        "I'll move to the left.",
        '```json\n{"action": "move_left", "reason": "the right is too high to drop on"}\n```',
        "<think>Hard drop? No. Maybe rotate.</think>\nleft",
        "I could go right, but left is better.",
        "I won\u2019t go right; going left is safer.",
        "Left, because a hard drop here leaves a hole.",
        "LEFT\n\nThis sets up a hard drop next turn.",
        "Move left, then hard drop.",
        "The right side is too tall, so I choose left",
        "Options:\n- left\n- right\n- hard drop\nI pick left.",
        "Answer: left\nMy next move: hard drop",
        "All right, left it is",
        "\uff4c\uff45\uff46\uff54",
    ],
    Action.RIGHT: ["Right.", "Left is blocked. Move right.", "right, not left", r"\boxed{\text{right}}"],
    Action.ROTATE_CW: [
        "rotate",
        "ROTATE_CW",
        "Rotate the piece clockwise",
        "rotate right",
        "rotate (clockwise)",
    ],
    Action.ROTATE_CCW: ["rotate_ccw", "Rotate counter-clockwise.", "turn it anticlockwise", "rotate left"],
    Action.SOFT_DROP: ["soft drop", "SOFT_DROP", "move down"],
    Action.HARD_DROP: [
        "HARD_DROP",
        "Drop it straight down!",
        "<answer>hard-drop</answer>",
        "Wait, no. hardDrop",
    ],
    Action.HOLD: ["hold", "**Final answer:**\n\nHold"],
    Action.NOOP: ["NOOP", "no-op", "wait", "Do nothing"],
}


@pytest.mark.parametrize(("key", "answer"), [(key, text) for key in KEY_ANSWERS for text in KEY_ANSWERS[key]])
def test_keys(key, answer):
    assert reading_of(answer, KEYS) == key


PLACEMENT_ANSWERS = {
    (1, 4): [
        "rotation 1, column 4",
        "Column 4, Rotation 1.",
        "**Rotation:** 1\n**Column:** 4",
        "rot=1 col=4",
        "r1c4",
        "1 4",
        "(1, 4)",
        "Answer: [1,4]",
        "(rotation, column) = (1, 4)",
        '{"rotation": 1, "column": 4, "hold": false}',
        "{'x': 4, 'orientation': '1'}",
        "<rotation>1</rotation><column>4</column>",
        "place(rotation=1, column=4)",
        "Rotate once and drop it in column four.",
        "Rotate 90 degrees clockwise, then drop in column 4",
        "rotate it clockwise and put it at column #4",
        "I'd use a rotation of 1 at column index 4, which fills column 5 too.",
        "Column 7 is deep. Rotation 1, column 4. That keeps column 9 open.",
        "Rotation 0, column 3 leaves a hole.\nRotation 2, column 0 is high.\nAnswer: rotation 1, column 4",
        "rotation 0, column 3 looks fine, but rotation 1, column 4 is flatter",
        "Rotation 1, column 4, not rotation 0, column 2",
        "I will not hold. Rotation 1, column 4",
        "Rotation 1, column 4. I may hold the next piece.",
        "I could hold, but the T fits. Rotation 1, column 4",
        "<think>rotation 2, column 2</think>rotation 1, column 4",
    ],
    (0, 0): ["no rotation, column 0", "Don't rotate, column zero", "rotation: none, column: 0", "0, 0"],
    (2, 7): ["rotate twice, column 7", "180° at col 7", "2 rotations, column 7", "Rotation 2 - Column 7"],
    (3, 8): ["rotate 90° counterclockwise, column 8", "rotation 270, column 8", "turn left, column 8"],
    (4, 3): [
        "hold, rotation 0, column 3",
        "Hold, then rotation 2 at column 3",
        '{"rotation": 0, "column": 3, "hold": true}',
        "Rotation: 0\nColumn: 3\nHold: yes",
        "hold (brings O), rotation 0: column 3",
        "hold and drop in column 3",
    ],
}


@pytest.mark.parametrize(
    ("move", "answer"), [(move, text) for move in PLACEMENT_ANSWERS for text in PLACEMENT_ANSWERS[move]]
)
def test_placements(move, answer):
    assert divmod(reading_of(answer, PLACEMENTS), 10) == move


@pytest.mark.parametrize(
    ("env_id", "answer", "reply"),
    [
        (KEYS, "", "named no key"),
        (KEYS, "I have nothing to say about the leftovers.", "named no key"),
        (KEYS, "left or right", "more than one"),
        (KEYS, "left\nright\nhard drop", "more than one"),
        (KEYS, "don't go left", "named no key"),
        (KEYS, "<think>left, perhaps", "named no key"),
        (KEYS, "hold", "no hold"),
        (KEYS, None, "not text"),
        (KEYS, 1, "not text"),
        (PLACEMENTS, "rotation 1", "did not name a rotation and a column"),
        (PLACEMENTS, "0 1 2 3 4 5 6 7 8 9", "did not name"),
        (PLACEMENTS, "rotation 1, column 4.5", "did not name"),
        (PLACEMENTS, "rotation 1, column " + "9" * 5_000, "did not name"),
        (PLACEMENTS, "column 4", "no rotation"),
        (PLACEMENTS, "rotation 4, column 4", "0, 1, 2 or 3"),
        (PLACEMENTS, "rotate 2 degrees, column 4", "0, 1, 2 or 3"),
        (PLACEMENTS, "rotation 0, column 8", "only columns 0 to 7"),
        (PLACEMENTS, "rotation 0, column -1", "only columns 0 to 7"),
        (PLACEMENTS, "rotation 0, column 1 or rotation 1, column 2", "more than one"),
        (PLACEMENTS, "hold, rotation 0, column 1", "cannot hold"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_cannot_be_read_gets_a_reply(env_id, answer, reply):
    assert reply in reading_of(answer, env_id, rules="basic")


def test_an_overlong_answer_loses_its_middle():
    filler = "hmm " * MAX_ANSWER_LENGTH
    assert reading_of(f"left. {filler}", KEYS) == reading_of(f"{filler} left", KEYS) == Action.LEFT
    assert "named no key" in reading_of(f"{filler} left {filler}", KEYS)
    cut_in_a_number = "rotation 0, column 1".rjust(2_000) + "2 " + filler
    assert "did not name" in reading_of(cut_in_a_number, PLACEMENTS)


def test_the_prompt():
    env = TextPlay(gym.make(PLACEMENTS, rules="basic", width=5, height=4))
    prompt, _ = env.reset(options={"board": ["#....", "#....", "##.#."], "queue": "OT"})
    assert prompt.split("\n\n")[1:] == [
        "The board, under its column numbers (. is empty, # is filled):\n"
        "0 1 2 3 4\n. . . . .\n# . . . .\n# . . . .\n# # . # .",
        "Your piece: O\nNext: T\nLines: 0\nScore: 0",
        "Legal moves. The column is that of the piece's leftmost cell.\n"
        "rotation 0: columns 1 to 3\n  @ @\n  @ @\n"
        'End your answer with one move, as in "Answer: rotation 0, column 1".',
    ]


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("rules", PRESETS)
def test_the_example_in_each_prompt_is_a_legal_move(env_id, rules):
    env = TextPlay(gym.make(env_id, rules=rules))
    prompt, _ = env.reset(seed=0)
    while not env.unwrapped.ended:
        prompt, *_, info = env.step(prompt.splitlines()[-1])
        assert prompt in env.observation_space and not info["unreadable"] and not info.get("illegal_action")
    assert prompt.endswith("The game is over.")


@pytest.mark.parametrize("env_id", IDS_WITH_EXTRAS[:3])
def test_unreadable_answers_change_nothing_and_then_drop_the_piece(env_id):
    env = TextPlay(gym.make(env_id, rules="basic", gravity_steps=0, extra_info=["attack"]))
    env.reset(seed=0)
    steps = []
    while not env.unwrapped.ended:
        before = env.unwrapped.clone_state()
        _, reward, _, _, info = env.step("???")
        assert info["unreadable"] and (info["locked"] or (reward, before) == (0, env.unwrapped.clone_state()))
        steps.append(info["locked"])
    assert steps == [False, False, True] * info["pieces"]


@pytest.mark.filterwarnings("ignore:.*unwrapped version")
@pytest.mark.parametrize("env_id", IDS)
def test_gymnasiums_checker_accepts_it(env_id):
    check_env(TextPlay(gym.make(env_id, rules="guideline")), skip_render_check=True)


@pytest.mark.parametrize("env_id", IDS)
def test_no_text_raises(env_id):
    env = TextPlay(gym.make(env_id, rules="guideline"))
    rng = random.Random(0)
    words = "rotation column move hold not answer: ( ) , . - ٣ 90 1 twice left then <think> ° r c"
    for _ in range(200):
        any_characters = [chr(rng.randrange(limit)) for limit in (0x80, 0x3000, 0x110000) for _ in range(2)]
        parts = rng.choices([*words.split(), *" " * 8, "\n", *any_characters], k=rng.randrange(26))
        env.reset(seed=0)
        assert env.step("".join(parts))[0] in env.observation_space


@pytest.mark.parametrize("env_id", IDS_WITH_EXTRAS[:3])
def test_a_game_that_starts_in_an_entry_delay_waits_for_any_answer(env_id):
    game = Game("nes", seed=0)
    while game.has_piece:
        game.frame(Button.DOWN)
    env = TextPlay(gym.make(env_id, rules="nes", starts=[game.clone_state()]))
    assert env.reset(seed=0)[0].endswith("Any answer brings it.")
    prompt, *_, info = env.step("hm")
    assert "Your piece:" in prompt and not (info["unreadable"] or info["locked"])


def test_only_one_game_with_its_own_actions_can_be_wrapped():
    with contextlib.closing(gym.make("CartPole-v1")) as other, pytest.raises(ValueError, match="wraps one"):
        TextPlay(other)
    with pytest.raises(ValueError, match="own actions"):
        TextPlay(TextPlay(gym.make(KEYS)))
    with pytest.raises(ValueError, match="cannot play by frames"):
        TextPlay(gym.make(FRAMES))
    with pytest.raises(ValueError, match="cannot play a match"):
        TextPlay(gym.make(VERSUS))


def by_moves():
    env = TextPlay(
        gym.make(MOVES, rules="guideline", width=5, height=4, hidden_rows=2, hold=False, preview=1)
    )
    return env, env.reset(seed=0, options={"board": ["##...", "#...#", "##.##"], "queue": "TO"})[0]


def test_by_moves_the_prompt_numbers_the_rows_and_the_moves():
    env, prompt = by_moves()
    assert "0 1 2 3 4\n. . . . . 3\n# # . . . 2\n# . . . # 1\n# # . # # 0\n" in prompt
    (number,) = re.findall(
        r"(?s)rotation 2:\n  @ @ @\n  \. @ \.\n.*?move (\d+): column 1, row 0, T-spin\n", prompt
    )
    assert len(re.findall(r"^move \d", prompt, re.MULTILINE)) == len(env.unwrapped.placements())
    assert env.step(f"Answer: move {number}")[4]["score"] == 1200


@pytest.mark.parametrize(
    ("answer", "action"),
    [
        ("3", 3),
        ("**Move 3**", 3),
        ("Move #3: column 2, row 1", 3),
        ('{"move": 3}', 3),
        ("Move 2 would leave 1 hole in column 4.\nAnswer: 3", 3),
        ("Not move 2. I choose move 3 because it fills row 0.", 3),
        ("The final answer is \\boxed{3}", 3),
        ("<think>move 1</think><answer>3</answer>", 3),
        ("rotation 1, column 3", None),
        ("column: 3", None),
        ("move 2 or move 3", None),
        ("move 3.5", None),
        ("move -3", None),
        ("move 90", None),
        ("move 999999", None),
    ],
)
def test_by_moves_an_answer_is_a_number(answer, action):
    (env, _), (twin, _) = by_moves(), by_moves()
    assert env.step(answer)[4]["unreadable"] == (action is None)
    if action is not None:
        twin.unwrapped.step(action)
    assert env.unwrapped.clone_state() == twin.unwrapped.clone_state()
