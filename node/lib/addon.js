"use strict";
// The native addon, which `addon/lib.rs` defines. A number there names a value in the engine.

const { join } = require("node:path");

/**
 * @typedef {{ serial: number, cpu: number, gpu: number }} Iterations
 * @typedef {object} LoopReport
 * @property {string} file
 * @property {number} line
 * @property {string} tier
 * @property {string | null} reason
 * @property {Iterations} iterations
 * @property {number} launch_ms
 * @typedef {{ adapter: string | null, gpu_bytes: number, loops: LoopReport[] }} Report
 * @typedef {{ result: number, report: string }} Outcome
 * @typedef {object} Run
 * @property {() => boolean} wait
 * @property {() => Promise<boolean>} waitAsync
 * @property {() => void} stop
 * @property {() => Outcome} outcome
 * @typedef {object} Engine
 * @property {(name: string, text: string) => number} evaluate
 * @property {(parts: ArrayBufferView[]) => number} upload
 * @property {(id: number) => Uint8Array<ArrayBuffer>} download
 * @property {(fn: number, args: number[]) => number} call
 * @property {(device: string, fn: number, argument: number) => Run} start
 * @property {() => boolean} hasLostData
 * @property {(ids: number[]) => void} release
 */

const ADDON_PATH = join(__dirname, `../lateral.${process.platform}-${process.arch}.node`);

/** @returns {{ Engine: new () => Engine, devices: () => string[] }} */
const loadAddon = () => require(ADDON_PATH);

module.exports = { ADDON_PATH, loadAddon };
