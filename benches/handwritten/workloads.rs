//! The inputs and the printed results of two programs in `benches/workloads/`.

use bytemuck::cast_slice;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Size {
    Small,
    Medium,
    Large,
}

/// Turns the shader's output into the text that the program prints.
type Summarise = Box<dyn Fn(&[u8]) -> String>;

pub struct Workload {
    pub name: &'static str,
    pub shader: &'static str,
    /// The width and height of the grid of threads.
    pub threads: (u32, u32),
    /// A uniform buffer, and then storage buffers. The output is bound after them.
    pub inputs: Vec<Vec<u8>>,
    pub output_bytes: u64,
    pub summarise: Summarise,
    pub expected: &'static str,
}

macro_rules! expected_outputs {
    ($name:literal) => {
        [
            include_str!(concat!("../workloads/", $name, ".small.out")),
            include_str!(concat!("../workloads/", $name, ".medium.out")),
            include_str!(concat!("../workloads/", $name, ".large.out")),
        ]
    };
}

fn fnv_hash(values: impl Iterator<Item = u32>) -> u32 {
    values.fold(0x811c_9dc5, |hash, value| {
        (hash ^ value).wrapping_mul(16_777_619)
    })
}

pub fn mandelbrot(size: Size) -> Workload {
    let (width, height, max_iter): (u32, u32, u32) =
        [(48, 32, 64), (800, 600, 800), (2560, 1920, 1200)][size as usize];
    let view = [-2.2_f64, 0.8, -1.125, 1.125];
    let parameters = [
        cast_slice::<f64, u8>(&view),
        cast_slice(&[width, height, max_iter, 0]),
    ]
    .concat();
    let summarise = move |bytes: &[u8]| {
        let (words, _) = bytes.as_chunks();
        let counts: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
        let hash = fnv_hash(counts.iter().copied());
        let inside = counts.iter().filter(|&&count| count == max_iter).count();
        let row = &counts[(height / 3 * width) as usize..];
        let samples = [0.2, 0.35, 0.5, 0.7, 0.9]
            .map(|along| row[(along * f64::from(width)) as usize].to_string())
            .join(" ");
        format!(
            "image {width} x {height}, {inside} pixels inside\nhash {hash:x}\nsamples {samples}\n"
        )
    };
    Workload {
        name: "mandelbrot",
        shader: include_str!("mandelbrot.wgsl"),
        threads: (width, height),
        inputs: vec![parameters],
        output_bytes: u64::from(width * height) * 4,
        summarise: Box::new(summarise),
        expected: expected_outputs!("mandelbrot")[size as usize],
    }
}

fn random_matrix(side: usize, mut state: u32) -> Vec<u8> {
    let next = |_| {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        (f64::from(state) / 4_294_967_296.0 - 0.5).to_le_bytes()
    };
    (0..side * side).flat_map(next).collect()
}

pub fn matmul_typed(size: Size) -> Workload {
    let side: u32 = [32, 540, 1024][size as usize];
    let n = side as usize;
    let summarise = move |bytes: &[u8]| {
        let hash = fnv_hash(bytes.iter().copied().map(u32::from));
        let cell = |index: usize| f64::from_le_bytes(bytes.as_chunks().0[index]);
        let trace: f64 = (0..n).map(|i| cell(i * n + i)).sum();
        let samples = [0, n + 1, n * n - 1]
            .map(|index| cell(index).to_string())
            .join(" ");
        format!("matrix {n} x {n}\nhash {hash:x}\ntrace {trace}\nsamples {samples}\n")
    };
    Workload {
        name: "matmul_typed",
        shader: include_str!("matmul_typed.wgsl"),
        threads: (side, side),
        inputs: vec![
            cast_slice(&[side, 0, 0, 0]).to_vec(),
            random_matrix(n, 0x1bad_d00d),
            random_matrix(n, 0x2545_f491),
        ],
        output_bytes: u64::from(side * side) * 8,
        summarise: Box::new(summarise),
        expected: expected_outputs!("matmul_typed")[size as usize],
    }
}
