"use strict";
// The native addon, which `addon/lib.rs` defines. A number there names a value in the engine.

const { existsSync } = require("node:fs");
const { join, parse } = require("node:path");
const { ADDON_NAME, OWN_FOLDER, findBinary } = require("./binaries");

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
 * @typedef {{ status: number, report: string }} Outcome
 * @typedef {{ name: string, text: string }} Script
 * @typedef {{ device: string, function: Script, argument: number, numbers: number[], scripts: Script[] }} Call
 * @typedef {object} Run
 * @property {() => boolean} hasEnded
 * @property {() => boolean} wait
 * @property {() => Promise<boolean>} waitAsync
 * @property {(rival: () => void) => void} race
 * @property {() => void} stop
 * @property {() => Outcome} outcome
 * @typedef {object} Engine
 * @property {(script: Script) => number} evaluate
 * @property {(parts: ArrayBufferView[]) => number} upload
 * @property {(parts: ArrayBufferView[]) => number} stageBuffer
 * @property {(ids: number[]) => number} stageList
 * @property {(id: number) => Uint8Array<ArrayBuffer>} download
 * @property {(fn: number, args: number[]) => number} call
 * @property {(setUp: Script[], call?: Call) => Run} start
 * @property {() => boolean} hasLostData
 * @property {(ids: number[]) => void} release
 */

const ADDON_PATH = findBinary(ADDON_NAME) ?? join(OWN_FOLDER, ADDON_NAME);
const GUEST_FOLDER = join(OWN_FOLDER, "lib", "graph");
const NO_ADDON =
  "lateral-js cannot find its addon, so every call runs in V8. " +
  "If the program is bundled, mark lateral-js as external. " +
  "Otherwise install it with its optional packages, or build it for this platform";

/** @type {boolean | undefined} */
let isPresent;

/** Warns the first time that it finds none. */
function hasAddon() {
  if (isPresent === undefined) {
    isPresent = existsSync(ADDON_PATH) && existsSync(GUEST_FOLDER);
    if (!isPresent) process.emitWarning(NO_ADDON, { code: "LATERAL_NO_ADDON" });
  }
  return isPresent;
}

/** A packaged application's executable would start that application again. */
function mayStartNode() {
  const isAllowed = process.permission?.has("child") ?? true;
  return isAllowed && parse(process.execPath).name === "node";
}

/** @returns {{ Engine: new (maxMebibytes?: number) => Engine, devices: () => string[] }} */
function loadAddon() {
  if (!hasAddon()) throw new Error(NO_ADDON);
  const addon = require(ADDON_PATH);
  if (mayStartNode()) {
    const script = "require(process.argv[1]).finishCompiling()";
    addon.delegateCompiling(process.execPath, ["--eval", script, ADDON_PATH]);
  }
  return addon;
}

module.exports = { GUEST_FOLDER, NO_ADDON, hasAddon, loadAddon };
