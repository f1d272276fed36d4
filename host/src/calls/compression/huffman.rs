//! Huffman codes of limited length. Ties are broken as zlib breaks them, since they decide the bytes.

const LONGEST_CODE: usize = 15;

pub struct Code {
    /// For each symbol up to the last that is used. 0 stands for one that is not.
    pub lengths: Vec<u8>,
    /// With the first bit lowest, as they are written.
    pub bits: Vec<u16>,
}

#[derive(Clone, Copy)]
struct Node {
    /// How often its symbols occur, and then how high its subtree is.
    weight: (u32, u8),
    parent: usize,
}

/// Restores a heap that starts at index 1, after its entry `at` has changed.
fn sift_down(heap: &mut [usize], nodes: &[Node], mut at: usize) {
    let moved = heap[at];
    let weight = |node: usize| nodes[node].weight;
    while 2 * at < heap.len() {
        let mut child = 2 * at;
        if child + 1 < heap.len() && weight(heap[child + 1]) <= weight(heap[child]) {
            child += 1;
        }
        if weight(moved) <= weight(heap[child]) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = moved;
}

/// The symbols that get a code. A decoder needs at least two.
fn coded_symbols(counts: &[u32]) -> Vec<usize> {
    let mut symbols: Vec<usize> = (0..counts.len()).filter(|&it| counts[it] != 0).collect();
    while symbols.len() < 2 {
        symbols.push(match symbols.last() {
            Some(&last @ ..2) => last + 1,
            _ => 0,
        });
    }
    symbols
}

/// Adds the inner nodes, and returns every node but the root in the order in which it was joined.
fn build_tree(nodes: &mut Vec<Node>, symbols: &[usize]) -> Vec<usize> {
    let mut heap = [&[0], symbols].concat();
    for at in (1..=symbols.len() / 2).rev() {
        sift_down(&mut heap, nodes, at);
    }
    let mut joined = Vec::with_capacity(2 * symbols.len());
    while heap.len() > 2 {
        let first = heap.swap_remove(1);
        sift_down(&mut heap, nodes, 1);
        let (second, parent) = (heap[1], nodes.len());
        let [left, right] = [first, second].map(|child| {
            nodes[child].parent = parent;
            joined.push(child);
            nodes[child].weight
        });
        let weight = (left.0 + right.0, left.1.max(right.1) + 1);
        nodes.push(Node { weight, parent });
        heap[1] = parent;
        sift_down(&mut heap, nodes, 1);
    }
    joined
}

impl Code {
    pub fn for_counts(counts: &[u32], longest: usize) -> Self {
        let symbols = coded_symbols(counts);
        let leaf = |&count: &u32| Node {
            weight: (count.max(1), 0),
            parent: 0,
        };
        let mut nodes: Vec<Node> = counts.iter().map(leaf).collect();
        let joined = build_tree(&mut nodes, &symbols);

        let mut lengths = vec![0; nodes.len()];
        let mut leaves_of_length = [0; LONGEST_CODE + 1];
        let mut too_deep = 0_u32;
        for &node in joined.iter().rev() {
            let depth = usize::from(lengths[nodes[node].parent]) + 1;
            too_deep += u32::from(depth > longest);
            lengths[node] = depth.min(longest) as u8;
            leaves_of_length[depth.min(longest)] += usize::from(node < counts.len());
        }
        if too_deep > 0 {
            // Each turn moves the deepest leaf that can move down, and hangs an excess one beside it.
            for _ in 0..too_deep.div_ceil(2) {
                let length = (1..longest)
                    .rfind(|&it| leaves_of_length[it] != 0)
                    .unwrap_or(1);
                leaves_of_length[length] -= 1;
                leaves_of_length[length + 1] += 2;
                leaves_of_length[longest] -= 1;
            }
            let mut rarest_first = joined.iter().filter(|&&node| node < counts.len());
            for length in (1..=longest).rev() {
                for &leaf in rarest_first.by_ref().take(leaves_of_length[length]) {
                    lengths[leaf] = length as u8;
                }
            }
        }
        lengths.truncate(symbols.iter().max().map_or(0, |last| last + 1));
        Self::for_lengths(lengths)
    }

    /// The canonical code of RFC 1951.
    pub fn for_lengths(lengths: Vec<u8>) -> Self {
        let mut next = [0_u32; LONGEST_CODE + 2];
        for &length in lengths.iter().filter(|&&length| length != 0) {
            next[usize::from(length) + 1] += 1;
        }
        for length in 1..=LONGEST_CODE {
            next[length] = (next[length] + next[length - 1]) << 1;
        }
        let bits_of = |&length: &u8| {
            let code = next[usize::from(length)];
            next[usize::from(length)] += 1;
            (code << (LONGEST_CODE as u8 + 1 - length)) as u16
        };
        let bits = lengths.iter().map(bits_of).map(u16::reverse_bits).collect();
        Self { lengths, bits }
    }

    /// How many bits symbols that occur so often would take.
    pub fn cost(&self, counts: &[u32]) -> usize {
        let pairs = self.lengths.iter().zip(counts);
        pairs
            .map(|(&length, &count)| usize::from(length) * count as usize)
            .sum()
    }
}
