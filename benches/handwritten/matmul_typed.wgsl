// One thread for each cell. Neighbouring threads read neighbouring elements of `b`.

enable wgpu_f64;

@group(0) @binding(0) var<uniform> size: u32;
@group(0) @binding(1) var<storage, read> a: array<f64>;
@group(0) @binding(2) var<storage, read> b: array<f64>;
@group(0) @binding(3) var<storage, read_write> product: array<f64>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) cell: vec3<u32>) {
    if cell.x >= size || cell.y >= size {
        return;
    }
    var sum = 0.0lf;
    for (var k = 0u; k < size; k++) {
        sum += a[cell.y * size + k] * b[k * size + cell.x];
    }
    product[cell.y * size + cell.x] = sum;
}
