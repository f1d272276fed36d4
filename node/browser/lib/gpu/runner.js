// A kernel's runner in a page, where a frame goes from the worker to the canvas as a bitmap.

import { adopt, storageOf } from "../../../lib/device-array.js";
import { Runner as SharedRunner } from "../../../lib/gpu/runner.js";
import { statistics } from "../../../lib/reports.js";
import { despiteLoss, inTurn } from "../engine.js";
import { Version } from "../version.js";
import { flipRows } from "./values.js";

export { V8_MODES } from "../../../lib/gpu/runner.js";

/** @typedef {import("../../../lib/device-array").Storage} Storage */

/** @type {(kernel: any, bitmap: ImageBitmap) => void} */
function show({ canvas, context = canvas?.getContext("2d") }, bitmap) {
  if (!context?.drawImage) {
    throw new TypeError("A graphical kernel needs a canvas with a 2D context, or with none yet");
  }
  const { width, height } = bitmap;
  if (canvas && (canvas.width !== width || canvas.height !== height)) {
    Object.assign(canvas, { width, height });
  }
  context.clearRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0);
}

export class Runner extends SharedRunner {
  /** @type {{ array: any, width: number, isOwn: boolean } | undefined} */
  #frame;
  /** @type {Promise<void> | undefined} */
  #drawing;

  /**
   * @param {unknown[]} args the promise of another kernel's result may be among them
   * @returns {import("../../../lib/steps").Steps<any>}
   */
  *call(args) {
    const { combined } = this;
    if (args.some((it) => it instanceof Promise)) args = yield Promise.all(args);
    const result = yield* super.call(args, true, combined);
    if (this.kernel.graphical && this.#drawing) yield this.#drawing;
    return result;
  }

  /** @type {SharedRunner["paint"]} */
  paint(bytes, [width, height]) {
    if (this.#frame?.isOwn) this.#frame.array.dispose();
    const array = storageOf(bytes) ? bytes : adopt(/** @type {Uint8ClampedArray} */ (bytes));
    this.#frame = { array, width, isOwn: !this.kernel.pipeline };
    const version = Version.of(/** @type {Storage} */ (storageOf(array)));
    this.#drawing = inTurn(async () => {
      const { bitmap, bytesOut } = await despiteLoss(async (engine) =>
        engine.ask("draw", await version.handleIn(engine), width, height),
      );
      statistics.bytesOut += bytesOut;
      try {
        show(this.kernel, bitmap);
      } finally {
        bitmap.close();
      }
    });
  }

  /** @param {boolean} isBottomFirst */
  async pixels(isBottomFirst) {
    if (!this.#frame) throw new TypeError("The kernel has not drawn anything");
    const { array, width } = this.#frame;
    const bytes = await array.download();
    return isBottomFirst ? bytes : flipRows(bytes, width);
  }

  destroy() {
    super.destroy();
    if (this.#frame?.isOwn) this.#frame.array.dispose();
  }
}
