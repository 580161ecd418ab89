// Runs a job on V8. This file follows the protocol of the Go package child.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { WASI } from "node:wasi";
import { Worker, isMainThread, parentPort, workerData } from "node:worker_threads";

function run(job, module, memory) {
  const wasi = new WASI({ version: "preview1", args: job.Args ?? [], preopens: job.Folder ? { "/": job.Folder } : {} });
  const instance = new WebAssembly.Instance(module, { ...wasi.getImportObject(), env: { memory } });
  if (!job.Invoke) {
    const status = wasi.start(instance);
    if (status !== 0) throw new Error(`exit status ${status}`);
    return;
  }
  if (instance.exports.memory) wasi.initialize(instance);
  return instance.exports[job.Invoke](job.Size);
}

// Starting a worker takes tens of milliseconds, so the workers start before the clock does.
async function startThreads(job, module) {
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
  const start = () => new Worker(new URL(import.meta.url), { workerData: { job, module, memory } });
  const workers = Array.from({ length: job.Threads }, start);
  const answers = () => Promise.all(workers.map((worker) => once(worker, "message")));
  await answers();
  return async () => {
    for (const worker of workers) worker.postMessage("run");
    return (await answers()).reduce((sum, [result]) => sum + result, 0n);
  };
}

async function cost(step) {
  const start = process.hrtime.bigint();
  const result = await step();
  const elapsed = Number(process.hrtime.bigint() - start);
  const peak = readFileSync("/proc/self/status", "utf8").match(/VmHWM:\s*(\d+)/)[1] * 1024;
  return [result, elapsed, peak];
}

if (isMainThread) {
  const job = JSON.parse(process.argv[2]);
  const wasm = readFileSync(job.Wasm);
  const [module, Compile, CompilePeak] = await cost(() => new WebAssembly.Module(wasm));
  const [result, Run, Peak] = await cost(job.Threads ? await startThreads(job, module) : () => run(job, module));
  if (job.Invoke) console.log(String(result));
  writeFileSync(job.Report, JSON.stringify({ Compile, Run, CompilePeak, Peak }));
} else {
  const { job, module, memory } = workerData;
  parentPort.once("message", () => parentPort.postMessage(run(job, module, memory)));
  parentPort.postMessage("ready");
}
