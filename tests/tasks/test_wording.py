import pytest

from tasks.wording import as_parameters, for_reader


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Give --label one of 'a', 'b'.", "Give the parameter `label` one of 'a', 'b'."),
        ("The model's row 7 (--label-map).", "The model's row 7 (the parameter `label_map`)."),
        ("The classes '--all', \"it's --so\" look alike.", None),
        ("Run `wec clean --keep 2` on a--b.csv.", None),
    ],
)
def test_flags_become_parameters_and_users_text_stays(message, expected):
    assert as_parameters(message) == (expected or message)
    assert for_reader(message) == message  # outside a deployment
