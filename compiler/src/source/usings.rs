//! Tells the `using` that starts a declaration from a variable of that name. Boa takes each for a
//! keyword, and yet misses the declarations in the head of a `for` and most that start with `await`.

use super::{Outline, Place, Scanner, is_one_of, is_space, is_word_part};

/// A `using` or `await using` declaration. In a text that boa refuses, it becomes a `const`.
pub struct UsingDeclaration {
    /// The offsets of its keywords.
    pub await_at: Option<usize>,
    pub using_at: usize,
    /// The place of its first variable.
    name: Place,
}

/// How far the last tokens have gone towards a declaration.
#[derive(Clone, Copy, Default)]
pub enum Lead {
    #[default]
    Nothing,
    /// A word that no declaration can follow.
    Export,
    Await(usize),
    /// With the offset of the `await` before it.
    Using(Option<usize>),
}

impl Outline {
    /// The declaration whose first variable is at `name`.
    pub fn using_declaration(&self, name: Place) -> Option<&UsingDeclaration> {
        let first = self.using_declarations.partition_point(|it| it.name < name);
        // Boa's column is one less on a line whose leading separator has been moved.
        let is_there =
            |it: &&UsingDeclaration| it.name.line == name.line && it.name.column <= name.column + 1;
        self.using_declarations.get(first).filter(is_there)
    }
}

impl Scanner<'_> {
    /// For each token, once it has been passed. It starts at `start` and `place`.
    pub(super) fn follow_usings(&mut self, start: usize, place: Place) {
        let token = &self.text[start..self.offset];
        let is = |word| is_one_of(token, &[word]);
        let (lead, is_on_same_line) = (self.lead, place.line == self.last_end.1);
        if let Lead::Using(await_at) = lead
            && is_word_part(character(&token[0]))
        {
            self.outline.has_using_at_line_end |= !is_on_same_line;
            if is_on_same_line && self.is_declared(token, await_at.is_some()) {
                let declaration = |using_at| UsingDeclaration {
                    await_at,
                    using_at,
                    name: place,
                };
                let keyword = self.outline.usings.pop();
                (self.outline.using_declarations).extend(keyword.map(declaration));
            }
        }
        if is("using") {
            self.outline.usings.push(start);
        }
        self.lead = match lead {
            _ if self.after_dot => Lead::Nothing,
            _ if is("export") => Lead::Export,
            Lead::Export => Lead::Nothing,
            _ if is("await") => Lead::Await(start),
            Lead::Await(at) if is("using") && is_on_same_line => Lead::Using(Some(at)),
            _ if is("using") => Lead::Using(None),
            _ => Lead::Nothing,
        };
    }

    /// Whether the word that has just followed a `using` names a new variable.
    fn is_declared(&self, word: &[u16], is_awaited: bool) -> bool {
        // These may also follow a variable, as in `for (using of list)` and `import using from`.
        if !is_awaited && is_one_of(word, &["as", "from", "of"]) {
            let mut rest = self.text[self.offset..].iter().map(character);
            return rest.find(|&it| !is_space(it)) == Some('=');
        }
        !is_one_of(word, &["extends", "in", "instanceof"])
    }
}

fn character(unit: &u16) -> char {
    char::from_u32((*unit).into()).unwrap_or(char::REPLACEMENT_CHARACTER)
}
