import os
import shlex
import subprocess
import sys

import pytest
from support.product import COMMAND, cli, cli_json


@pytest.fixture(autouse=True)
def _index(words_index, monkeypatch):
    monkeypatch.setenv("ANYDOCS_INDEX", str(words_index))


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("search hooks", 0),
        ("search zzyzx", 1),
        ("search x -s nope", 2),
        ("grep --max-turns", 0),
        ("grep zzyzx", 1),
        ("grep (", 2),
    ],
)
def test_exit_codes_are_greps(words, status):
    assert cli(*words.split()).exit_code == status


def test_json_has_scores_and_page_metadata():
    hit = cli_json("search", "telefax")["hits"][0]
    assert isinstance(hit["score"], float)
    assert (hit["page"]["size"], hit["page"]["version"], len(hit["page"]["etag"])) == (33, "v1", 42)
    assert cli_json("read", hit["ref"])["text"] == "# Fax\n\nSend reports by telefax."
    assert cli_json("grep", "telefax")["matches"][0]["start"] == 16
    assert cli_json("sources")["sources"][1]["versions"] == ["v2", "v1", "next"]


@pytest.mark.parametrize("words", [["read", "acme/reference/env"], ["grep", r"OPTION_\d+", "--case-sensitive"]])
def test_a_continuation_is_a_command_that_runs(words):
    first = cli(*words).stdout
    following = cli(*shlex.split(first.rpartition("Continue with anydocs ")[2]))
    assert following.exit_code == 0
    assert following.stdout != first


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_terminal_gets_colour_and_links_and_a_pipe_neither(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    ours, theirs = os.openpty()
    subprocess.run([*COMMAND, "search", "telefax"], stdout=theirs, check=True)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"\x1b]8;;http://127.0.0.1" in shown
    assert b"\x1b[36m" in shown
    assert b"\x1b" not in subprocess.check_output([*COMMAND, "search", "telefax"])


def test_the_shell_completes_source_ids():
    assert "_ANYDOCS_COMPLETE" in cli("completion", "zsh").stdout
    asking = {"_ANYDOCS_COMPLETE": "bash_complete", "COMP_WORDS": "anydocs search -s b", "COMP_CWORD": "3"}
    assert subprocess.check_output(COMMAND, env=os.environ | asking, text=True).strip() == "plain,bolt"


def test_with_no_index_yet_a_miss_is_not_passed_off_as_an_answer():
    result = cli("search", "zebras", index="")
    assert result.exit_code == 2
    assert "not here yet: claude-code" in result.stderr
