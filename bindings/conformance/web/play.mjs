// Runs the module that is named on the command line.

import { readFileSync } from "node:fs";

const print = (text, length) => process.stdout.write(new Uint8Array(instance.exports.memory.buffer, text, length));
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { print } });
instance.exports.play();
