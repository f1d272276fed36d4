//! Estimates the depth of the syntax tree from tokens alone.

/// A comma may be an operator, which nests too, but costs the stack far less than the others can.
const COMMAS_PER_LEVEL: usize = 10;

/// What is known between one pair of brackets.
#[derive(Clone, Copy, Default)]
pub struct Depth {
    /// The levels around the brackets.
    outside: usize,
    /// In the current item of a list.
    operators: usize,
    /// The deepest brackets in the current item.
    nested: usize,
    /// In the current statement.
    commas: usize,
    /// The deepest item so far.
    deepest: usize,
    /// The operators of the last statement, which an `else` continues.
    previous: usize,
    /// In TypeScript, each `<` of this statement and those around it that no `>` has closed.
    pub angles: usize,
    /// Those of the statements around it.
    outer_angles: usize,
}

impl Depth {
    fn own(&self) -> usize {
        self.deepest
            .max(self.operators + self.nested + self.commas / COMMAS_PER_LEVEL)
    }

    pub fn total(&self) -> usize {
        self.outside + self.own()
    }

    pub fn add_operator(&mut self) {
        self.operators += 1;
    }

    pub fn open_angle(&mut self) {
        self.add_operator();
        self.angles += 1;
    }

    pub fn close_angle(&mut self) {
        self.add_operator();
        self.angles -= usize::from(self.angles > self.outer_angles);
    }

    /// Starts on a new pair of brackets.
    pub fn inside(&mut self) -> Self {
        self.add_operator();
        Self {
            outside: self.outside + self.operators,
            angles: self.angles,
            outer_angles: self.angles,
            ..Self::default()
        }
    }

    /// Takes note of a pair of brackets that has just closed.
    pub fn absorb(&mut self, inner: Self) {
        self.nested = self.nested.max(inner.own());
    }

    pub fn end_item(&mut self, may_be_operator: bool) {
        self.deepest = self.own();
        self.commas += usize::from(may_be_operator);
        (self.operators, self.nested) = (0, 0);
    }

    pub fn end_statement(&mut self) {
        self.previous = self.operators;
        self.end_item(false);
        self.commas = 0;
        self.angles = self.outer_angles;
    }

    pub fn resume_statement(&mut self) {
        self.operators = self.operators.max(self.previous);
    }
}
