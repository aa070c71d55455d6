// Prints, as JSON, the public names of an installed package and their parameters, as the TypeScript compiler sees them.
// Usage: node npm_oracle.cjs PROJECT PACKAGE. npm_oracle.py says what counts as public. No package's code runs.
// With --ask it reads names as JSON on its input, and prints those that exist, each with its longest signature.
const fs = require("fs");
const path = require("path");

const [project, name] = [path.resolve(process.argv[2]), process.argv[3]];
const ts = require(require.resolve("typescript", { paths: [project] }));
const manifest = JSON.parse(fs.readFileSync(path.join(project, "node_modules", name, "package.json"), "utf8"));
const subpaths = Object.keys(manifest.exports ?? {}).filter((key) => key.startsWith("./") && !/\*|\.json$/.test(key));
const options = { module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler, target: ts.ScriptTarget.ESNext, types: [], strict: true };

const files = new Map();
for (const specifier of [name, ...subpaths.map((key) => name + key.slice(1))]) {
  const file = ts.resolveModuleName(specifier, path.join(project, "main.ts"), options, ts.sys).resolvedModule?.resolvedFileName;
  if (file && /\.[cm]?ts$/.test(file)) files.set(specifier, file);
}
const program = ts.createProgram([...files.values()], options);
const checker = program.getTypeChecker();
const found = {};

const resolved = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const isPlatform = (node) => program.isSourceFileDefaultLibrary(node.getSourceFile()) || node.getSourceFile().fileName.includes("/@types/node/");
const isHidden = (node) => ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier;
const isPublic = (symbol) => !/^[_#]/.test(symbol.name) && symbol.declarations?.some((node) => !isPlatform(node) && !isHidden(node));

function parameters(symbol) {
  if (!(symbol.flags & ts.SymbolFlags.Value)) return null;
  const type = checker.getNonNullableType(checker.getTypeOfSymbol(symbol));
  const signatures = symbol.flags & ts.SymbolFlags.Class ? type.getConstructSignatures() : type.getCallSignatures();
  if (!signatures.length) return null;
  const nodes = signatures.flatMap((signature) => [...(signature.declaration?.parameters ?? [])]);
  const names = nodes.map((node) => (node.dotDotDotToken ? "..." : "") + node.name.getText().replace(/\s+/g, " "));
  return [...new Set(names)].filter((text) => text !== "this");
}

function members(symbol) {
  const types = [];
  if (symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias)) types.push(checker.getDeclaredTypeOfSymbol(symbol));
  if (symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Variable | ts.SymbolFlags.Enum)) types.push(checker.getTypeOfSymbol(symbol));
  return types.flatMap((type) => checker.getPropertiesOfType(type)).filter(isPublic);
}

function visit(symbol, prefix, seen) {
  if (seen.has(symbol)) return;
  seen.add(symbol);
  for (const member of members(symbol)) found[`${prefix}.${member.name}`] ??= parameters(member);
  if (!(symbol.flags & ts.SymbolFlags.Module)) return;
  for (const exported of checker.getExportsOfModule(symbol)) {
    const target = resolved(exported);
    if (exported.name.startsWith("_") || exported.name === "prototype" || !target.declarations?.some((node) => !isPlatform(node) && !isHidden(node))) continue;
    found[`${prefix}.${exported.name}`] = parameters(target);
    visit(target, `${prefix}.${exported.name}`, seen);
  }
}

function longestSignature(symbol) {
  if (!parameters(symbol)) return null;
  const type = checker.getNonNullableType(checker.getTypeOfSymbol(symbol));
  const signatures = symbol.flags & ts.SymbolFlags.Class ? type.getConstructSignatures() : type.getCallSignatures();
  const lists = signatures.map((signature) =>
    [...(signature.declaration?.parameters ?? [])]
      .map((node) => (node.dotDotDotToken ? "..." : "") + node.name.getText().replace(/\s+/g, " "))
      .filter((text) => text !== "this"),
  );
  return lists.reduce((longest, list) => (list.length > longest.length ? list : longest));
}

const modules = new Map();
for (const [specifier, file] of files) {
  const module = checker.getSymbolAtLocation(program.getSourceFile(file));
  if (module) modules.set(specifier, resolved(module.exports?.get("export=") ?? module));
}

const children = new Map();
function lookUp(dotted) {
  if (modules.has(dotted) || !dotted.includes(".")) return modules.get(dotted);
  const dot = dotted.lastIndexOf(".");
  const owner = lookUp(dotted.slice(0, dot));
  if (owner && !children.has(owner)) {
    const exported = owner.flags & ts.SymbolFlags.Module ? checker.getExportsOfModule(owner) : [];
    children.set(owner, new Map([...members(owner), ...exported].map((child) => [child.name, resolved(child)])));
  }
  return children.get(owner)?.get(dotted.slice(dot + 1));
}

if (process.argv[4] === "--ask") {
  for (const asked of JSON.parse(fs.readFileSync(0, "utf8"))) {
    const symbol = lookUp(asked);
    if (symbol) found[asked] = longestSignature(symbol);
  }
} else {
  const seen = new Set();
  for (const [specifier, module] of modules) visit(module, specifier, seen);
}
console.log(JSON.stringify(found));
