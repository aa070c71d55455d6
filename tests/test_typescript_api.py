import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anydocs.catalog.package import Ecosystem, Package
from anydocs.catalog.symbol import Parameter
from anydocs.ingest.tree import MemoryTree
from anydocs.packages.api.prose import doc_blocks
from anydocs.packages.api.typescript import read_api
from anydocs.packages.contents import Contents


def package(files, name="p", **manifest):
    files = {"package.json": json.dumps(manifest), **files}
    tree = MemoryTree({path: text.encode() for path, text in files.items()})
    return Contents(package=Package(Ecosystem.NPM, name, "1.0.0"), tree=tree)


def read(files, *others, **manifest):
    api = read_api(package(files, **manifest), {other.package.name: other for other in others}.get)
    symbols = {symbol.name: symbol for symbol in api.symbols}
    assert len(symbols) == len(api.symbols)
    assert all(name in symbols for s in api.symbols for name in (*s.bases, s.parent or s.name))
    return symbols


def declared(text):
    return read({"index.d.ts": text})


def test_exports_give_subpaths_and_patterns_and_twins_count_once():
    function = "export declare function f(): void"
    exports = {
        ".": {"import": {"types": "./d/a.d.mts"}, "require": {"types": "./d/a.d.cts"}},
        "./x/*": "./d/x/*.js",
        "./x/*.js": "./d/x/*.js",
        "./x/closed": None,
        "./x/closed.js": None,
    }
    files = dict.fromkeys(["d/a.d.mts", "d/a.d.cts", "d/x/b.d.ts", "d/x/closed.d.ts", "d/unlisted.d.ts"], function)
    symbols = read(files, exports=exports)
    assert set(symbols) == {"p", "p.f", "p/x/b", "p/x/b.f"}
    assert not any(symbol.aliases for symbol in symbols.values())


def test_without_exports_declarations_at_the_top_are_entries():
    files = {"dist/main.d.ts": "export const a: 1", "navigation.d.ts": "export const b: 1"}
    assert set(read(files, main="dist/main.js")) == {"p", "p.a", "p/navigation", "p/navigation.b"}


def test_a_thing_has_its_nearest_name_and_the_others_are_aliases():
    index = 'import * as z from "./all-B1x_9aQz.js"; export type * from "./all-B1x_9aQz.js"; export { z }'
    rest = "declare const stringType: (params?: object) => 1; export { stringType as string }"
    string = read({"index.d.ts": index, "all-B1x_9aQz.d.ts": rest})["p.string"]
    assert (string.kind, string.aliases, string.defined_at) == ("function", ("p.z.string",), "p/all.stringType")
    assert string.signatures == ("const string: (params?: object) => 1",)
    assert string.parameters == (Parameter("params", optional=True),)


def test_a_function_is_deprecated_only_if_all_its_overloads_are():
    symbols = declared("""
        /** @deprecated Pass options. */ export function f(a: 1, b: 2): void;
        export function f(a: 1, ...rest: 3[]): void;
        /** @deprecated Use {@link f}. */ export function g(this: 1): void;
        export { /** @deprecated Renamed. */ f as old };""")
    assert symbols["p.f"].deprecated is None
    assert symbols["p.f"].signatures[0] == "/** @deprecated Pass options. */\nfunction f(a: 1, b: 2): void"
    assert [(p.name, p.optional) for p in symbols["p.f"].parameters] == [("a", False), ("b", True), ("...rest", True)]
    assert (symbols["p.g"].deprecated, symbols["p.g"].parameters) == ("Use `f`.", ())
    assert symbols["p.old"].deprecated == "Renamed."


def test_members_are_inherited_and_not_copied():
    symbols = declared("""
        declare class Base<in out T> { constructor(size: number); get(): T; private secret; /** @internal */ raw: 1 }
        interface Options { retries?: number }
        export declare class Client extends Base<import("./index").Client> { send(options: Options): void }
        export type Flags = Partial<Options> & { /** Loud. */ verbose: boolean };
        export {}""")
    assert symbols["p.Client"].bases == ("p.Base",)
    assert symbols["p.Client"].signatures == (
        'class Client extends Base<import("./index").Client>',
        "constructor(size: number)",
    )
    assert {"p.Client.get", "p.Base.secret"}.isdisjoint(symbols)
    assert {name for name in symbols if symbols[name].internal} == {"p.Base", "p.Base.raw", "p.Options"}
    assert symbols["p.Flags"].signatures == ("type Flags = Partial<Options> & { … }",)
    assert symbols["p.Flags.verbose"].doc == "Loud."


def test_a_module_has_the_members_of_its_default_export():
    symbols = declared("export interface Static { get(): 1 } declare const client: Static; export default client")
    assert (symbols["p"].bases, symbols["p.client"].bases) == (("p.client",), ("p.Static",))
    assert symbols["p.client"].aliases == ("p.default",)
    assert declared("export default function (a: 1): void;")["p.default"].parameters == (Parameter("a"),)


def test_types_come_from_their_own_package_with_augmentations_and_the_authors_comments():
    types = {
        "index.d.ts": '/// <reference path="./more.d.ts" />\nexport = _; export as namespace _;\n'
        "declare const _: _.Static; declare namespace _ { interface Static {} }",
        "more.d.ts": 'import _ = require("./index"); declare module "./index" { interface Static { map(a: 1): 1 } }',
        "map.d.ts": 'import { map } from "./index"; export = map;',
    }
    code = {"index.js": "", "map.js": "/**\n * Maps.\n * @example\n * _.map(1)\n */\nfunction map(a) {}"}
    symbols = read(code, package(types, "@types/p"))
    assert symbols["p"].aliases == ("_",)
    assert set(symbols["p.map"].aliases) == {"p.Static.map", "p/map"}
    assert [block.text for block in doc_blocks(symbols["p.map"], "ts")] == ["Maps.", "_.map(1)"]


def test_a_comment_that_the_declarations_lost_comes_from_the_source():
    source = "export class A { /** Runs A. */ run() {} } export class B { run() {} }"
    symbols = read(
        {
            "index.d.ts": 'export * from "./a"',
            "a.d.ts": "export class A { run(): 1 } export class B { run(): 1 }",
            "src/a.ts": source,
        }
    )
    assert (symbols["p.A.run"].doc, symbols["p.B.run"].doc) == ("Runs A.", "")


def test_reexports_lead_into_other_packages_and_a_missing_one_is_told():
    files = {"index.d.ts": 'export * from "core"; export * from "gone"; export * from "./index"'}
    core = package({"index.d.ts": "export function ref(): 1"}, "core")
    assert read(files, core)["p.ref"].defined_at == "core/index.ref"
    assert read_api(package(files), {"core": core}.get).notes == ["index.d.ts re-exports gone, which could not be read"]


@pytest.mark.parametrize(
    "code",
    [
        "/** Adds. */ export function add(a, b = 2) { return a + b }",
        "/** Adds. */ exports.add = function (a, b = 2) { return a + b }",
        "/** Adds. */ function add(a, b = 2) {}\nmodule.exports = { add }",
        "\ufeffmodule.exports = main\r\nfunction main() {}\r\n/** Adds. */\r\nmain.add = (a, b = 2) => a + b",
    ],
)
def test_javascript_without_types(code):
    add = read({"index.js": code})["p.add"]
    assert (add.doc, add.parameters) == ("Adds.", (Parameter("a"), Parameter("b", "2", optional=True)))
    assert "a + b" not in add.signatures[0]


def test_a_bundle_with_no_types_is_read_through_its_single_files():
    files = {"index.js": "(function () {})()", "map.js": "/** Maps. */ function map(a) {}\nmodule.exports = map"}
    assert read(files)["p/map"].doc == "Maps."


def test_an_ambient_module_and_nested_namespaces():
    assert "p.a.b.c" in declared('declare module "p" { namespace a.b { const c: 1 } }')


WORDS = """export import default declare namespace module global interface class extends type const function typeof
    keyof from as in A B a { } ( ) [ ] < > = : ; , . * & | "./index" "p" /** */ Pick module.exports""".split()


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=30), st.sampled_from(["index.d.ts", "index.js"]))
def test_broken_code_gives_consistent_symbols(words, path):
    symbols = read({path: "export const first = 1;\n" + " ".join(words)})
    assert all(symbol.defined_at for symbol in symbols.values())
