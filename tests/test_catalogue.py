"""Each packaged recipe, against a loopback site of the shape that its real site is recorded to have."""

import re

import pytest
from support.product import build, cli_json
from support.site import Response

from anydocs.catalog.recipes import catalogue
from anydocs.catalog.spec_files import load_sources
from anydocs.settings import packaged

PAGE = "# Title\n\nText.\n"
HTML = "<html><body><main><h1>Title</h1><p>Text.</p></main></body></html>"


def links(urls):
    return "# Docs\n\n" + "".join(f"- [Page]({url})\n" for url in urls)


def sitemap(urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>"


def index(suffix, *, others=(), listed_as=None, write=links):
    """A list of pages with twins at `suffix`. `others` exist too, but must be left out."""

    def routes(source, names):
        base = source.base_url
        extra = {url if "://" in url else base + url: PAGE for url in others}
        listed = [(listed_as or "{base}{name}" + suffix).format(base=base, name=name) for name in names]
        pages = {base + name + suffix: PAGE if "md" in suffix else HTML for name in names}
        return pages | extra | dict.fromkeys(source.entry, write([*listed, *extra]))

    return routes


def export(opening):
    return lambda source, names: {
        source.entry[0]: "".join(
            f"{opening.format(url=source.base_url + name, name=name)}\n\nText.\n\n" for name in names
        )
    }


def claude_code(source, names):
    translated = "https://code.claude.com/docs/_llms/jp.txt"
    routes = index(".md", others=["whats-new/2026-w40.md", "https://code.claude.com/docs/ja/a.md", translated])(
        source, names
    )
    return routes | {translated: links([source.base_url + "extra.md"]), source.base_url + "extra.md": PAGE}


def cursor(source, names):
    others = ["https://cursor.com/help/a.md", "https://cursor.com/ja/docs/a.md", "openapi.yaml", "page.mdx"]
    bare = index(".md", others=others, write=lambda urls: "".join(f"- {url}\n" for url in urls))
    routes = bare(source, names) | {source.entry[0]: bare(source, names[:60])[source.entry[0]]}
    return routes | {source.entry[1]: sitemap([source.base_url + name for name in [*names[40:], "page.mdx"]])}


def opencode(source, names):
    routes = index(".md", listed_as="{base}{name}/")(source, [*names, "de"])
    return routes | {
        source.base_url + "de.md": "->https://opencode.ai/v1/docs/de/",
        "https://opencode.ai/v1/docs/de/": PAGE,
    }


def prisma(source, names):
    child = source.base_url + "llms/orm.txt"
    routes = index(".md", listed_as="{base}{name}")(source, names)
    return routes | {child: routes[source.entry[0]], source.entry[0]: links([child])}


twins, folders = index(".md"), index("/index.md")
suffixed = index(".md", listed_as="{base}{name}")
front_matter, titles_only = export("---\nurl: /{name}.md\n---\n# {name}"), export("# {name}")
SHAPES = dict.fromkeys(["bun", "claude-api", "expo", "mcp", "react", "ruff", "stripe"], twins) | {
    "ai-sdk": suffixed,
    "claude-code": claude_code,
    "cloudflare-workers": index("/index.md", others=["https://developers.cloudflare.com/r2/index.md"]),
    "codex": index(
        ".md",
        listed_as="https://learn.chatgpt.com/codex/{name}.md?surface=cli",
        others=["llms-full.txt", "codex-manual.md", "pets.md"],
    ),
    "cursor": cursor,
    "docker": index(
        ".md", write=lambda urls: "".join(f"## Page\nURL: {url[:-3]}/\nMarkdown: {url}\n\n" for url in urls)
    ),
    "drizzle": export("Source: {url}\n\n# {name}"),
    "gemini-api": index(".md.txt"),
    "hono": titles_only,
    "nextjs": index(".md", listed_as="{base}{name}", others=["15/app.md"]),
    "openai-agents": index("/", others=["ja/"]),
    "openai-api": index(".md", others=["llms-full.txt"]),
    "openai-reference": index(".md", others=["llms-full.txt"]),
    "opencode": opencode,
    "prisma": prisma,
    "pydantic": folders,
    "redis": index("/index.html.md"),
    "shadcn": index("", others=["https://ui.shadcn.com/schema.json"]),
    "supabase": index(".md", listed_as="{base}{name}", write=sitemap, others=["https://supabase.com/blog/a"]),
    "svelte": titles_only,
    "uv": folders,
    "vercel": export("-" * 80 + '\ntitle: "{name}"\nsource: "{url}"\n' + "-" * 80),
    "vite": front_matter,
    "vue": front_matter,
    "xai": index(".md", others=["llms-full.txt", "grok/faq.md"]),
    "zod": titles_only,
}


def test_the_catalogue_is_valid_and_has_five_default_sources():
    sources, errors = load_sources(packaged("sources"))
    assert (errors, sources) == ({}, catalogue())
    assert [name for name, source in sources.items() if not source.optional] == [
        "claude-code",
        "codex",
        "cursor",
        "opencode",
        "xai",
    ]
    assert sources.keys() == SHAPES.keys()


@pytest.mark.parametrize("name", sorted(SHAPES))
def test_a_recipe_reads_its_sites_shape(name, serve, tmp_path):
    sites = {}

    def on_loopback(text):
        return re.sub(
            r"https://[\w.-]+", lambda host: (sites.get(host[0]) or sites.setdefault(host[0], serve())).url, text
        )

    source = catalogue()[name]
    names = [f"topic-{n}" for n in range(source.expected_range[0])]
    for url, body in SHAPES[name](source, names).items():
        host, path = re.match(r"(https://[\w.-]+)(.*)", url).groups()
        on_loopback(host)
        moved = body.startswith("->") and Response(status=302, headers={"Location": on_loopback(body[2:])})
        sites[host].routes[path] = moved or on_loopback(body)
    (tmp_path / f"{name}.yaml").write_text(
        on_loopback((packaged("sources") / f"{name}.yaml").read_text("utf-8")), "utf-8"
    )
    result = build(tmp_path, tmp_path / "out")
    assert result.exit_code == 0, result.output
    assert [page["path"] for page in cli_json("pages", name, index=tmp_path / "out")["pages"]] == sorted(names)
