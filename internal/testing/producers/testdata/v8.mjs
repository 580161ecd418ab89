// node v8.mjs MODULE SIZE runs a program on V8, with the imports that the tests give it.
import { readFileSync, writeSync } from "node:fs";
import { WASI } from "node:wasi";
import { Worker, isMainThread, workerData } from "node:worker_threads";

const { module, memory, id, argument } = workerData ?? {
  module: new WebAssembly.Module(readFileSync(process.argv[2])),
  memory: new WebAssembly.Memory({ initial: 16, maximum: 16, shared: true }),
};
let spawned = 0;
const spawn = (argument) => {
  new Worker(new URL(import.meta.url), { workerData: { module, memory, id: ++spawned, argument } });
  return spawned;
};
const wasi = new WASI({ version: "preview1" });
const instance = new WebAssembly.Instance(module, {
  ...wasi.getImportObject(),
  env: { memory },
  wasi: { "thread-spawn": spawn },
  test: { put: (byte) => writeSync(1, Uint8Array.of(byte)), size: () => Number(process.argv[3]) },
});
if (!isMainThread) instance.exports.wasi_thread_start(id, argument);
else if (instance.exports.memory) process.exitCode = wasi.start(instance);
else instance.exports._start();
