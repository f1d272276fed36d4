//! About how many of a GPU's own instructions an operation takes, which is what a driver's time
//! follows from.

use crate::graph::{Graph, Val};
use crate::ops::Op;
use crate::types::{Rep, Tags};

/// What a segment takes besides its operations: finding it, and moving values in and out.
pub const SEGMENT: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// Whether shaders can reach memory by its addresses.
    pub by_address: bool,
    pub has_doubles: bool,
    /// The most that one pipeline should hold.
    pub capacity: u32,
    /// The most branches and exits that one segment should hold.
    pub forks: u32,
}

impl Target {
    pub(super) fn cost(self, graph: &Graph, value: Val) -> u32 {
        let node = &graph[value];
        let operand = node.inputs.first().map(|&it| graph[it].ty);
        let is_float = operand.is_some_and(|it| it.rep == Rep::Float);
        let access = if self.by_address { 3 } else { 20 };
        let arithmetic = if self.has_doubles { 1 } else { 100 };
        use Op::*;
        match node.op {
            Load(_) | Store(_) | Reload(_) => 1 + access,
            LoadUntracked(_) | Barrier(_) | Call(_) | Step(..) | IsText(..) | TypeOf => {
                6 + 2 * access
            }
            LoadShared(_) | ClaimWrite(..) => 160,
            FindProperty => 70 + 6 * access,
            Likeness | CopyUnits | CopyWords | ShapeFind | ShapeNext | Spread => 35 + 5 * access,
            AllocateFilled | Pack(_) | Same => 20 + 2 * access,
            IsTruthy if operand.is_some_and(|it| it.tags.meets(Tags::STRING)) => 10 + access,
            Remainder if is_float => 160,
            Remainder => 25,
            Divide | Sqrt => 20 + 2 * arithmetic,
            Add | Subtract | Multiply if is_float => arithmetic,
            ToWide | ToInt | Clamp | Box | Min | Max if is_float => 14,
            CheckedFloat | CheckedMultiply | ToFloat => 6,
            Low | High | Address | AsBits | AsFloat | Tick => 0,
            _ => 2,
        }
    }
}
