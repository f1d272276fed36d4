//! Shares segments among pipelines, so that lanes seldom have to move from one to another.
//!
//! Code that calls other code most often is joined to it first, as Pettis and Hansen lay out
//! procedures. Spare room then gets copies of the callees that are still most wanted.

use super::Function;
use super::cost::Target;
use super::reach::Call;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

/// Copies may take this share of a pipeline's capacity on top of it.
const COPIES_SHARE: u32 = 4;

/// Neighbouring segments of a function, which stay together.
struct Piece {
    function: usize,
    segments: Range<usize>,
    cost: u32,
}

/// How often a lane goes from one piece to another.
type Edges = BTreeMap<(usize, usize), u64>;

/// The pieces in each pipeline.
fn pack(costs: &[u32], edges: &Edges, capacity: u32) -> Vec<Vec<usize>> {
    let cost = |members: &[usize]| members.iter().map(|&it| costs[it]).sum::<u32>();
    let mut groups: Vec<Vec<usize>> = (0..costs.len()).map(|it| vec![it]).collect();
    let mut heaviest: Vec<_> = edges.iter().collect();
    heaviest.sort_by_key(|&(_, &weight)| Reverse(weight));
    for (&(from, to), _) in heaviest {
        let [first, second] =
            [from, to].map(|piece| groups.iter().position(|it| it.contains(&piece)));
        if let Some((first, second)) = first.zip(second).filter(|(a, b)| a != b)
            && cost(&groups[first]) + cost(&groups[second]) <= capacity
        {
            let joined = std::mem::take(&mut groups[second]);
            groups[first].extend(joined);
        }
    }
    groups.retain(|it| !it.is_empty());
    groups.sort_by_key(|it| Reverse(cost(it)));
    let mut pipelines: Vec<Vec<usize>> = Vec::new();
    for group in groups {
        match (pipelines.iter_mut()).find(|it| cost(it) + cost(&group) <= capacity) {
            Some(pipeline) => pipeline.extend(group),
            None => pipelines.push(group),
        }
    }
    for members in &mut pipelines {
        loop {
            let room = (capacity + capacity / COPIES_SHARE).saturating_sub(cost(members));
            let mut wanted = BTreeMap::<usize, u64>::new();
            for (&(from, to), weight) in edges {
                if members.contains(&from) && !members.contains(&to) && costs[to] <= room {
                    *wanted.entry(to).or_default() += weight;
                }
            }
            let worth = |&(piece, weight): &(usize, u64)| (weight << 16) / u64::from(costs[piece]);
            match wanted.into_iter().filter(|it| it.1 > 0).max_by_key(worth) {
                Some((piece, _)) => members.push(piece),
                None => break,
            }
        }
    }
    pipelines
}

/// For each pipeline: its segments, each as the index of its function and its index there.
pub fn pipelines(
    functions: &[Function],
    calls: &[Call],
    target: Target,
) -> Vec<Vec<(usize, usize)>> {
    let (mut pieces, mut edges) = (Vec::<Piece>::new(), Edges::new());
    for (function, whole) in functions.iter().enumerate() {
        for (index, segment) in whole.layout.segments.iter().enumerate() {
            match pieces.last_mut().filter(|_| index > 0) {
                Some(last) if last.cost + segment.cost <= target.capacity => {
                    last.segments.end += 1;
                    last.cost += segment.cost;
                }
                _ => pieces.push(Piece {
                    function,
                    segments: index..index + 1,
                    cost: segment.cost,
                }),
            }
        }
    }
    for call in calls {
        let from = (pieces.iter())
            .position(|it| it.function == call.function && it.segments.contains(&call.segment));
        let to = (pieces.iter()).position(|it| functions[it.function].key == call.callee);
        if let Some(ends) = from.zip(to) {
            *edges.entry(ends).or_default() += call.weight;
        }
    }
    let costs: Vec<u32> = pieces.iter().map(|it| it.cost).collect();
    let segments = |members: Vec<usize>| {
        let members = members.into_iter().map(|it| &pieces[it]);
        (members.flat_map(|it| it.segments.clone().map(|segment| (it.function, segment)))).collect()
    };
    pack(&costs, &edges, target.capacity)
        .into_iter()
        .map(segments)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heavy_calls_stay_inside_and_a_small_callee_is_copied() {
        let edges = Edges::from([
            ((0, 1), 1),
            ((0, 2), 90),
            ((1, 3), 80),
            ((2, 4), 70),
            ((3, 4), 60),
        ]);
        let mut pipelines = pack(&[45, 50, 45, 50, 10], &edges, 100);
        pipelines.iter_mut().for_each(|it| it.sort_unstable());
        assert_eq!(pipelines, [vec![0, 2, 4], vec![1, 3, 4]]);
    }

    #[test]
    fn what_fits_shares_one_pipeline() {
        assert_eq!(pack(&[30, 30, 30], &Edges::new(), 100).len(), 1);
    }
}
