// One thread for each pixel.

enable wgpu_f64;

struct Parameters {
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    width: u32,
    height: u32,
    max_iter: u32,
}

@group(0) @binding(0) var<uniform> view: Parameters;
@group(0) @binding(1) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) pixel: vec3<u32>) {
    if pixel.x >= view.width || pixel.y >= view.height {
        return;
    }
    let cr = view.left + (view.right - view.left) * (f64(pixel.x) / f64(view.width));
    let ci = view.top + (view.bottom - view.top) * (f64(pixel.y) / f64(view.height));
    var zr = 0.0lf;
    var zi = 0.0lf;
    var iter = 0u;
    while iter < view.max_iter && zr * zr + zi * zi <= 4.0lf {
        let next = zr * zr - zi * zi + cr;
        zi = 2.0lf * zr * zi + ci;
        zr = next;
        iter++;
    }
    counts[pixel.y * view.width + pixel.x] = iter;
}
