// node moonc.cjs SOURCE OUTPUT [debug] compiles one MoonBit file for wasm-gc.
const { readFileSync, writeFileSync } = require("node:fs");
const moonc = require("@moonbit/moonc-worker");

const [source, output, debug] = process.argv.slice(2);
const common = { target: "wasm-gc", pkgSources: ["main:."], noOpt: Boolean(debug) };
const { core, diagnostics } = moonc.buildPackage({
  ...common, pkg: "main", isMain: true, errorFormat: "human", enableValueTracing: false,
  mbtFiles: [[source, readFileSync(source, "utf8")]], miFiles: [], indirectImportMiFiles: [], stdMiFiles: [],
});
if (!core) {
  console.error(diagnostics.join("\n"));
  process.exit(1);
}
const { result } = moonc.linkCore({
  ...common, main: "main", coreFiles: [core], exportedFunctions: [], outputFormat: "wasm",
  testMode: false, debug: Boolean(debug), sourceMap: false, sources: {}, stopOnMain: false,
});
writeFileSync(output, result);
