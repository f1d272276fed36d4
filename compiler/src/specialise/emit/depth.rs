//! How deeply a driver nests the code, if it has no early return and puts all that follows one under a test.

#[derive(Clone, Copy, Default)]
struct Scope {
    depth: u32,
    returns: bool,
    /// There a return becomes a `break`, which nests nothing.
    is_in_loop: bool,
}

/// For WGSL that has only functions.
pub fn deepest(code: &str) -> u32 {
    let (mut outer, mut scope, mut deepest) = (Vec::new(), Scope::default(), 0);
    for piece in code.split_inclusive(['{', '}']) {
        scope.returns |= piece.contains("return");
        if let Some(head) = piece.strip_suffix('{') {
            outer.push(scope);
            scope = Scope {
                depth: scope.depth + 1,
                returns: false,
                is_in_loop: scope.is_in_loop || head.trim_end().ends_with("loop"),
            };
            deepest = deepest.max(scope.depth);
        } else if let Some(around) = outer.pop() {
            let nests_the_rest = scope.returns && !around.is_in_loop && !outer.is_empty();
            scope = Scope {
                depth: around.depth + u32::from(nests_the_rest),
                returns: around.returns || scope.returns,
                ..around
            };
        }
    }
    deepest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exits_add_up_outside_a_loop_and_within_one_function() {
        let exits = "if a { return 1; } ".repeat(5);
        assert_eq!(deepest(&format!("fn f() {{ {exits} }}").repeat(2)), 6);
        assert_eq!(deepest(&format!("fn f() {{ loop {{ {exits} }} }}")), 3);
    }
}
