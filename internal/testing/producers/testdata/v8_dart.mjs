// node v8_dart.mjs MODULE runs a Dart program on V8, with the JavaScript that was compiled beside it.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { compile } = await import(pathToFileURL(process.argv[2].replace(/wasm$/, "mjs")));
const compiled = await compile(readFileSync(process.argv[2]));
(await compiled.instantiate({})).invokeMain();
