import os
import shlex
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner
from support.product import COMMAND, build, cli, cli_json, refs, write_files, write_source

from anydocs.cli.build import main as build_command
from anydocs.cli.group import COMMANDS, group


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


@pytest.mark.parametrize(
    "words", [["search", "telefax ninety"], ["search", "Acme telefax ninety"], ["grep", "telefax|ninety"]]
)
def test_every_source_named_is_searched(words):
    found = refs(cli(*words, "-s", "acme", "-s", "bolt").stdout)
    assert {ref.partition("/")[0] for ref in found} == {"acme", "bolt"}
    assert "no source 'nope'" in cli(*words, "-s", "nope", "-s", "bolt").stderr


def test_read_looks_in_every_source_named_and_pages_takes_one():
    for ref in ("v1/fax", "bolt/v1/fax"):
        assert "telefax" in cli("read", ref, "-s", "bolt", "-s", "acme").stdout
    assert "one at a time: acme, bolt" in cli("pages", "-s", "acme", "-s", "bolt").stderr
    assert "given twice" in cli("pages", "acme/guide", "--prefix", "reference").stderr


def test_no_option_of_any_command_drops_a_value():
    for command in [build_command, *(group.get_command(None, name) for name in COMMANDS)]:
        for option in command.params:
            if not isinstance(option, click.Option) or option.multiple:
                continue
            if option.is_flag and not option.secondary_opts:
                continue
            name = option.opts[-1]
            words = [name, *option.secondary_opts] if option.is_flag else [name, "1", name, "2"]
            result = CliRunner().invoke(command, [*words, "--help"])
            assert (result.exit_code, "more than once" in result.stderr) == (2, True), words


def test_an_option_may_repeat_its_value_and_a_query_may_look_like_options():
    assert len(refs(cli("search", "engine", "-n", "2", "--limit=2").stdout)) == 2
    assert cli("search", "--", "-n", "1", "-n", "2", "hooks").exit_code == 0


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such limit")
def test_there_may_be_more_sources_than_a_process_starts_with_files(tmp_path):
    count = 84
    pages = write_files(tmp_path / "pages", {"p.md": "# P\n\nA walrus."})
    for number in range(count):
        write_source(tmp_path / "sources", f"s{number}", strategy="folder", entry=str(pages))
    assert build(tmp_path / "sources", tmp_path / "out").exit_code == 0

    def grep(limit):
        command = ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh", *COMMAND, "grep", "walrus", "--json"]
        environ = os.environ | {"ANYDOCS_INDEX": str(tmp_path / "out")}
        return subprocess.run(command, env=environ, capture_output=True, text=True)

    assert f'"total": {count}' in grep("-n 80").stdout
    assert "Too many open files" in grep("-n 40").stderr


def test_json_has_scores_and_page_metadata():
    hit = cli_json("search", "telefax")["hits"][0]
    assert isinstance(hit["score"], float)
    assert (hit["page"]["size"], hit["page"]["version"], len(hit["page"]["etag"])) == (33, "v1", 42)
    assert cli_json("read", hit["ref"])["text"] == "# Fax\n\nSend reports by telefax."
    assert cli_json("grep", "telefax")["matches"][0]["start"] == 16
    assert cli_json("sources")["sources"][1]["versions"] == ["v2", "v1", "next"]


@pytest.mark.parametrize(
    "words",
    [
        ["read", "acme/reference/env"],
        ["grep", r"OPTION_\d+", "--case-sensitive"],
        ["grep", "e", "-s", "acme", "-s", "bolt"],
    ],
)
def test_a_continuation_is_a_command_that_runs(words):
    first = cli(*words).stdout
    following = cli(*shlex.split(first.rpartition("Continue with anydocs ")[2].splitlines()[0]))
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
