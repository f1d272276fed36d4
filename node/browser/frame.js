// Makes a bitmap of a graphical kernel's pixels, in the worker. A bitmap that comes from the GPU
// stays there on its way to the page's canvas, which can then outlive the worker.

const FORMAT = "rgba8unorm";
const SHADER = `
  struct Frame { start: u32, width: u32, height: u32 }
  @group(0) @binding(0) var<storage> words: array<u32>;
  @group(0) @binding(1) var<uniform> frame: Frame;

  @vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1) * 4 - 1, f32(corner >> 1) * 4 - 1, 0, 1);
  }

  @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let row = frame.height - 1 - u32(at.y);
    let colour = unpack4x8unorm(words[frame.start + row * frame.width + u32(at.x)]);
    return vec4f(colour.rgb * colour.a, colour.a);
  }`;

/** @param {GPUDevice} device */
function newPainter(device) {
  const canvas = new OffscreenCanvas(1, 1);
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
  context.configure({ device, format: FORMAT, alphaMode: "premultiplied" });
  const module = device.createShaderModule({ code: SHADER });
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module },
    fragment: { module, targets: [{ format: FORMAT }] },
  });
  const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
  return { device, canvas, context, pipeline, frame: device.createBuffer({ size: 16, usage }) };
}

/** @type {ReturnType<typeof newPainter> | undefined} */
let painter;

/**
 * @param {import("./engine.js").Place} place
 * @param {number} width
 * @param {number} height
 * @returns {ImageBitmap | undefined} unless it is too large for a texture
 */
export function bitmapFromGpu({ device, buffer, offset, length }, width, height) {
  if (Math.max(width, height) > device.limits.maxTextureDimension2D) return undefined;
  if (painter?.device !== device) painter = newPainter(device);
  const { canvas, context, pipeline, frame } = painter;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const skipped = offset % device.limits.minStorageBufferOffsetAlignment;
  device.queue.writeBuffer(frame, 0, Uint32Array.of(skipped / 4, width, height));
  const entries = [
    { binding: 0, resource: { buffer, offset: offset - skipped, size: skipped + length } },
    { binding: 1, resource: { buffer: frame } },
  ];
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }],
  });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return canvas.transferToImageBitmap();
}

/** @type {(bytes: Uint8Array<ArrayBuffer>, width: number) => Promise<ImageBitmap>} */
export function bitmapFromBytes({ buffer }, width) {
  const image = new ImageData(new Uint8ClampedArray(buffer), width);
  return createImageBitmap(image, { imageOrientation: "flipY" });
}
