import pytest


@pytest.mark.parametrize("group", [[], ["label"]])
def test_no_command_s_summary_is_cut_off(relsel, group):
    _, commands = relsel(*group, "--help").split("Commands:")
    assert commands.strip() and "..." not in commands
