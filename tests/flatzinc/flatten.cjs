// node flatten.cjs SOLVER_FOLDER MODEL FZN|JSON
// Flattens a model for csp with the MiniZinc of the npm package, which is WebAssembly meant for a web worker.
const fs = require("fs");
const path = require("path");
const vm = require("vm");

const [folder, model, inputType] = process.argv.slice(2);
const dist = path.dirname(require.resolve("minizinc"));
const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");

const configuration = { ...JSON.parse(read(folder, "csp.msc")), inputType };
const files = { "csp.msc": JSON.stringify(configuration), "m.mzn": read(model) };
for (const name of fs.readdirSync(path.join(folder, configuration.mznlib))) {
  files[`${configuration.mznlib}/${name}`] = read(folder, configuration.mznlib, name);
}

let send;
let hasStarted = false;
function receive(message) {
  if (message.type === "ready" && !hasStarted) {
    hasStarted = true;
    const args = ["-c", "--solver", "/minizinc/csp.msc", "--fzn", "m.fzn", "m.mzn"];
    send({ data: { files, args, outputFiles: ["m.fzn"] } });
  } else if (message.type === "exit") {
    process.exitCode = message.code;
    process.stderr.write(message.stderr ?? "");
    process.stdout.write(message.outputFiles["m.fzn"] ?? "");
  } else if (message.type !== "ready") {
    console.error(JSON.stringify(message));
  }
}

Object.assign(globalThis, {
  require,
  __dirname: dist,
  self: globalThis,
  addEventListener: (_, listener) => (send = listener),
  postMessage: receive,
});
vm.runInThisContext(read(dist, "minizinc-worker.js"));
send({ data: { wasmURL: path.join(dist, "minizinc.wasm"), dataURL: path.join(dist, "minizinc.data") } });
