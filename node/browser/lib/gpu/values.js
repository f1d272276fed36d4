// In a page, a texture's numbers come as a promise.

import { DeviceArray, Storage, storageOf } from "../../../lib/device-array.js";
import { Texture as SharedTexture } from "../../../lib/gpu/values.js";
import { Version } from "../version.js";

export {
  Input,
  flipRows,
  input,
  isList,
  listSize,
  nest,
  product,
  textureInV8,
} from "../../../lib/gpu/values.js";

export class Texture extends SharedTexture {
  toArray() {
    return Promise.resolve(this.array.download()).then((flat) => this.rowsOf(flat));
  }

  /** The two share a version of the numbers, since that never changes. */
  clone() {
    const original = /** @type {Storage} */ (storageOf(this.array));
    const storage = new Storage(original.type, original.length);
    Version.of(original).giveTo(storage);
    return new Texture(new DeviceArray(storage), this.output, this.shape, this.holdsPixels);
  }
}
