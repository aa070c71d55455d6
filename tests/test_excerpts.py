import random
import re
from dataclasses import replace

import pytest
from fidelity import faults
from support.product import build, write_files, write_source

from anydocs import Docs
from anydocs.replies.answer import answer_reply
from anydocs.replies.search import search_reply

FILLER = "".join(f"Remark {n} is about nothing much, and only makes this section longer.\n\n" for n in range(60))
GUARD = '#!/bin/sh\nset -e\n\nfile="$1"\nif [ "$file" = .env ]; then\n  exit 2  # walrus\nfi'
LONG_CODE = "\n".join(f"setting_{n} = {'narwhal' if n == 150 else n}  # one of very many" for n in range(300))
LONG_SENTENCE = "This sentence is here only to be long, and to be left out of any excerpt. " * 12
ROWS = "".join(f"| `plan{n}` | {n} | {'yes, puffin' if n == 90 else 'no'} |\n" for n in range(120))
PAGES = {
    "recipe.md": f"# Recipes\n\n## Protect files\n\nSave this as `guard.sh`:\n\n```sh\n{GUARD}\n```\n\n"
    "Then make it executable:\n\n```sh\nchmod +x guard.sh\n```\n\n## Other\n\nNothing.\n",
    "long.md": f"# Long\n\nThe pelican file has every setting:\n\n```toml\n{LONG_CODE}\n```\n",
    "plans.md": f"# Plans\n\n| Plan | Seats | Support |\n|---|---|---|\n{ROWS}",
    "keys.md": f"# Keys\n\n| Key | Meaning |\n|---|---|\n| `depth` | {LONG_SENTENCE}Only an ocelot may change it. |\n",
    "wipe.md": f"# Wipe\n\n{FILLER}```sh\nacme wipe --gecko\n```\n\n> [!WARNING]\n> It cannot be undone.\n\n{FILLER}",
    "callout.md": f"# Callout\n\n{FILLER}> [!CAUTION]\n> {LONG_SENTENCE}Never feed the marmot after dark.\n\n{FILLER}",
    "list.md": f"# List\n\n{FILLER}Never allowed:\n\n- {LONG_SENTENCE}\n- Keeping a tapir indoors\n\n{FILLER}",
    "terms.rst": f"Terms\n=====\n\n{FILLER}retry_limit\n    How often the ibex tries again.\n\n{FILLER}",
    "api.md": "# API\n\n## acme.merge\n\n```python\ndef merge(left, right, how='inner')\n```\n\n"
    f"{LONG_SENTENCE}\n\nRows that a lemur has seen are kept.\n\n{LONG_SENTENCE}\n",
}
WORDS = [
    first + second for first in ("bal", "cor", "dun", "fex", "gim", "hob") for second in "ak ep ir om us 語".split()
]


def random_page(seed):
    """Every kind of block, short and overlong, in any order."""
    pick = random.Random(seed)

    def words(most):
        return " ".join(pick.choices(WORDS, k=pick.randint(1, most)))

    def prose(end="."):
        sentences = (words(pick.choice([4, 12, 12, 150])).capitalize() for _ in range(pick.randint(1, 4)))
        return ". ".join(sentences) + end

    def code():
        lines = (pick.choice(["", "```", f"{words(5)}:", f"    {words(8)}"]) for _ in range(pick.choice([2, 9, 400])))
        return "\n".join([f"````{pick.choice(['', 'python', 'json'])}", words(4), *lines, words(4), "````"])

    def several(make, most):
        return "\n".join(make() for _ in range(pick.randint(1, most)))

    makers = [
        prose,
        code,
        lambda: prose(":"),
        lambda: f"## {words(2)}",
        lambda: f"**{words(2)}**",
        lambda: f"See [{words(3)}](https://a.example/{seed}) and `{words(1)}`.",
        lambda: f"> [!WARNING]\n> {prose()}",
        lambda: several(lambda: f"- {prose(pick.choice('.:'))}" + pick.choice(["", f"\n  - {prose()}"]), 5),
        lambda: "| A | B | C |\n|---|---|---|\n" + several(lambda: f"| {words(1)} | {prose()} | {words(2)}: |", 12),
        lambda: "<Tabs>\n" + several(lambda: f'<Tab title="{words(1)}">\n{code()}\n</Tab>', 3) + "\n</Tabs>",
    ]
    return f"# {words(2)}\n\n" + "\n\n".join(pick.choice(makers)() for _ in range(pick.randint(2, 14))) + "\n"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("excerpts")
    for name, pages in {"acme": PAGES, "random": {f"p{seed}.mdx": random_page(seed) for seed in range(60)}}.items():
        write_source(root / "sources", name, strategy="folder", entry=str(write_files(root / name, pages)))
    assert build(root / "sources", root / "index").exit_code == 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANYDOCS_INDEX", str(root / "index"))
        with Docs() as docs:
            yield docs


def quoted(library, query):
    return "\n".join(library.search(query, "acme").hits[0].excerpt)


def test_any_excerpt_of_any_page_is_faithful(library):
    pick, checked = random.Random(0), []
    for _ in range(150):
        query = " ".join(pick.choices(WORDS, k=pick.randint(1, 5)))
        result = library.search(query, "random", code=pick.choice(["", "", "any", "python"]))
        assert len(search_reply(result).text.encode()) < 6000
        excerpts = [(hit.page, hit.excerpt) for hit in result.hits if hit.excerpt]
        excerpts += [(cited.page, cited.quotes) for cited in library.answer(query, "random").citations]
        for page, lines in excerpts:
            checked.append("\n".join(lines))
            assert not faults(checked[-1], library.text(page.ref)), checked[-1]
    for sign in ("```python", "\n…\n```", "lines of", "list item", "[tab: ", "**Warning:**", "A | B | C"):
        assert any(sign in excerpt for excerpt in checked), sign


@pytest.mark.parametrize(
    ("excerpt", "fault"),
    [
        ("One. Three.", "a gap is not marked"),
        ("Three. … One.", "a gap is not marked"),
        ("… Four.", "a gap is not marked"),
        ("```sh\nfirst\n```", "code is changed, or cut without a mark"),
        ("```sh\nfirst\nsecond\n```", "code is changed, or cut without a mark"),
        ("```sh\n…\nfirst\n```", "code is changed, or cut without a mark"),
        ("second", "text outside a fence is not the page's prose"),
        ("Run:", "a lead-in leads to nothing"),
        ("Run:\n…\nDone.", "a lead-in leads to nothing"),
    ],
)
def test_the_checker_finds_each_fault(excerpt, fault):
    page = "One. Two. Three.\n\nRun:\n\n```sh\nfirst\n  second\n```\n\nDone.\n"
    assert fault in faults(excerpt, page)
    assert not faults("One. … Three.\nRun:\n```sh\nfirst\n…\n```\nDone.", page)
    assert not faults("Run:\n… 2 lines of sh", page)


def test_a_short_section_comes_whole_with_its_code_as_written(library):
    assert quoted(library, "walrus") == (
        f"Save this as `guard.sh`:\n```sh\n{GUARD}\n```\nThen make it executable:\n```sh\nchmod +x guard.sh\n```"
    )


def test_overlong_code_is_cut_at_marked_places(library):
    assert re.search(r"```toml\n…\n(.+\n)*setting_150 = narwhal.*\n(.+\n)*…\n```", quoted(library, "narwhal"))


def test_a_lead_in_shows_or_names_its_code(library):
    assert re.match(
        r"The pelican file has every setting:\n(… over \d+ lines of toml|```toml)", quoted(library, "pelican")
    )


@pytest.mark.parametrize(
    ("query", "together"),
    [
        ("puffin", r"^Plan \| Seats \| Support\n…\n(.+\n)*`plan90` \| 90 \| yes, puffin"),
        ("ocelot", r"`depth` \|.* … .*Only an ocelot may change it\."),
        ("gecko", r"```sh\nacme wipe --gecko\n```\n\*\*Warning:\*\* It cannot be undone\."),
        ("marmot", r"\*\*Caution:\*\*.* … .*Never feed the marmot"),
        ("tapir", r"Never allowed:\n(… 1 list item|- This.*)\n- Keeping a tapir indoors"),
        ("ibex", r"retry_limit\W*\nHow often the ibex tries again\."),
        ("retry_limit", r"retry_limit\W*\nHow often the ibex tries again\."),
        ("lemur", r"^```python\ndef merge\(left, right, how='inner'\)\n```\n(.+\n)*Rows that a lemur"),
    ],
)
def test_what_belongs_together_stays_together(library, query, together):
    assert re.search(together, quoted(library, query))


def test_an_answer_keeps_the_same_rules(library):
    reply = answer_reply(library.answer("protect files with guard.sh", "acme")).text
    assert "\n".join(f"  {line}" for line in f"```sh\n{GUARD}\n```".split("\n")) in reply


def test_a_hit_with_no_excerpt_shows_its_heading(library):
    result = library.search("walrus", "acme")
    bare = replace(result, hits=(replace(result.hits[0], excerpt=()),))
    assert search_reply(bare).text == "acme/recipe#protect-files  Protect files"


def test_only_the_first_hit_of_a_source_shows_its_version(library):
    result = library.search("walrus", "acme")
    hit = result.hits[0]
    pages = [replace(hit.page, source=source, version="2.4.1") for source in ("acme", "acme", "bolt")]
    reply = search_reply(replace(result, hits=tuple(replace(hit, page=page, excerpt=()) for page in pages))).text
    assert [line.endswith(" [2.4.1]") for line in reply.split("\n")] == [True, False, True]


def test_a_weak_match_gets_short_excerpts(tmp_path, monkeypatch):
    steps = "".join(f"Step {n} moves the quokka to shelf {n}, and notes that in the ledger.\n\n" for n in range(8))
    pages = {f"move{n}.md": f"# Move {n}\n\n{steps.replace('shelf', f'shelf {n}')}" for n in range(8)}
    write_source(tmp_path / "sources", "zoo", strategy="folder", entry=str(write_files(tmp_path / "zoo", pages)))
    assert build(tmp_path / "sources", tmp_path / "index").exit_code == 0
    monkeypatch.setenv("ANYDOCS_INDEX", str(tmp_path / "index"))
    with Docs() as docs:
        result = docs.search("Django Kubernetes squash quokka", "zoo")
    assert result.weak
    assert 0 < sum(len(line) for hit in result.hits for line in hit.excerpt) <= 900
