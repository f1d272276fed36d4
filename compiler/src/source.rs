//! A rough scan of the text before it is parsed. It refuses nesting that would overflow the
//! parser's stack, and notes the places that boa's tree lacks.

mod depth;
mod imports;
mod usings;

use crate::error::CompileError;
use depth::Depth;
use imports::BareImport;
use std::ops::Range;
use usings::{Lead, UsingDeclaration};

/// In UTF-16 units. The syntax tree takes some hundred bytes for each.
const MAX_TEXT_LENGTH: usize = 1 << 26;
/// The parser's time grows with the square of it.
const MAX_PATTERN_LENGTH: usize = 100_000;
const MAX_BRACKET_DEPTH: usize = 2_000;
/// How deep the syntax tree may be, as in `a + b + c + …`.
const MAX_CHAIN_LENGTH: usize = 20_000;

/// The words of TypeScript that lead on to an operand or a type.
const TYPE_WORDS: &[&str] = &[
    "abstract",
    "as",
    "asserts",
    "async",
    "declare",
    "extends",
    "infer",
    "is",
    "keyof",
    "readonly",
    "satisfies",
    "unique",
];

const SLASH: u16 = b'/' as u16;
const STAR: u16 = b'*' as u16;

/// A line and a column, both counted from 1. Columns count code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub line: u32,
    pub column: u32,
}

impl Place {
    pub const START: Self = Self { line: 1, column: 1 };
}

impl From<boa_ast::Position> for Place {
    fn from(position: boa_ast::Position) -> Self {
        let (line, column) = (position.line_number(), position.column_number());
        Self { line, column }
    }
}

/// The tokens whose places are noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    For,
    While,
    Do,
    Throw,
    Class,
    OpenBrace,
}

#[derive(Clone, Copy)]
struct Sighting {
    place: Place,
    offset: u32,
    /// For a brace, the offset after its partner.
    end: u32,
}

/// Where the landmarks of one text are.
#[derive(Default)]
pub struct Outline {
    sightings: [Vec<Sighting>; 6],
    /// The tokens that carry an expression on after an operand, such as `+`, `.`, `(` and `in`.
    operators: Vec<Place>,
    /// The offset of each `assert` that stands between a string and a brace, as in an import.
    pub import_assertions: Vec<usize>,
    /// Each `of` or `async` that is imported under its own name.
    pub bare_imports: Vec<BareImport>,
    /// The offset of each word `using` that starts no declaration.
    pub usings: Vec<usize>,
    /// Whether one of them has a word on the next line, which boa would declare.
    pub has_using_at_line_end: bool,
    pub using_declarations: Vec<UsingDeclaration>,
    /// Each `,` or `;` that starts a line, with the space and comments before it.
    pub leading_separators: Vec<Range<usize>>,
    /// Whether the word `eval` or `Function` is in it.
    pub may_compile_text: bool,
}

impl Outline {
    fn split(&self, landmark: Landmark, place: Place) -> (&[Sighting], &[Sighting]) {
        let all = &self.sightings[landmark as usize];
        all.split_at(all.partition_point(|sighting| sighting.place < place))
    }

    /// The last `landmark` before `place`.
    pub fn before(&self, landmark: Landmark, place: Place) -> Place {
        let last = self.split(landmark, place).0.last();
        last.map_or(place, |sighting| sighting.place)
    }

    /// The first `landmark` from `place` on.
    pub fn after(&self, landmark: Landmark, place: Place) -> Place {
        let first = self.split(landmark, place).1.first();
        first.map_or(place, |sighting| sighting.place)
    }

    /// The token that follows the operand that ends at `end`. Stacks point at it.
    pub fn operator_after(&self, end: Place) -> Place {
        let index = self.operators.partition_point(|&place| place < end);
        self.operators.get(index).copied().unwrap_or(end)
    }

    /// The text of the class whose keyword is at `start` and whose body is the first brace from
    /// `head_end` on.
    pub fn class_text(&self, start: Place, head_end: Place) -> Range<u32> {
        let keyword = self.split(Landmark::Class, start).1.first();
        let body = self.split(Landmark::OpenBrace, head_end).1.first();
        match (keyword, body) {
            (Some(keyword), Some(body)) if keyword.offset < body.end => keyword.offset..body.end,
            _ => 0..0,
        }
    }
}

enum Opener {
    Brace(usize),
    /// The `${` of a template.
    Substitution,
    /// The parenthesis after `if`, `while` or `for`. A statement follows its partner.
    Header,
    Parenthesis,
    Array,
    Index,
}

struct Scanner<'a> {
    text: &'a [u16],
    offset: usize,
    place: Place,
    outline: Outline,
    /// Each open bracket, with the depth outside it.
    open: Vec<(Opener, Depth)>,
    depth: Depth,
    /// Whether the last token ended an operand, so that `/` divides.
    after_operand: bool,
    last_word: &'a [u16],
    /// The offset and the line at which the last token ended.
    last_end: (usize, u32),
    after_dot: bool,
    has_types: bool,
    /// Within an `import` statement, the index of its first bare import.
    open_import: Option<usize>,
    lead: Lead,
}

/// Scans `text`, and returns its outline and the place of its end.
pub fn scan(text: &[u16]) -> Result<(Outline, Place), CompileError> {
    scan_with(Scanner::new(text))
}

/// Refuses TypeScript that passes a limit.
pub fn scan_typescript(text: &[u16]) -> Result<(), CompileError> {
    let mut scanner = Scanner::new(text);
    scanner.has_types = true;
    scan_with(scanner).map(drop)
}

fn scan_with(mut scanner: Scanner) -> Result<(Outline, Place), CompileError> {
    let text = scanner.text;
    if text.len() > MAX_TEXT_LENGTH {
        let message = format!("The source has more than {MAX_TEXT_LENGTH} characters");
        return Err(CompileError::past_limit(message, Place::START));
    }
    while scanner.offset < text.len() {
        let (place, start) = (scanner.place, scanner.offset);
        scanner.token();
        // A comment starts with a slash too.
        let is_pattern =
            |token: &[u16]| matches!(token, [SLASH, next, ..] if ![SLASH, STAR].contains(next));
        if scanner.offset - start > MAX_PATTERN_LENGTH && is_pattern(&text[start..]) {
            let message =
                format!("A regular expression has more than {MAX_PATTERN_LENGTH} characters");
            return Err(CompileError::past_limit(message, place));
        }
        if scanner.open.len() + scanner.depth.angles > MAX_BRACKET_DEPTH {
            let message = format!("Brackets are nested more than {MAX_BRACKET_DEPTH} deep");
            return Err(CompileError::past_limit(message, place));
        }
        if scanner.depth.total() > MAX_CHAIN_LENGTH {
            let message = format!("A statement chains more than {MAX_CHAIN_LENGTH} operators");
            return Err(CompileError::past_limit(message, place));
        }
    }
    Ok((scanner.outline, scanner.place))
}

/// The text, with every bracket that it leaves open closed.
pub fn closed(text: &[u16]) -> Vec<u16> {
    let mut scanner = Scanner::new(text);
    while scanner.offset < text.len() {
        scanner.token();
    }
    let closers = scanner.open.iter().rev().map(|(opener, _)| match opener {
        Opener::Brace(_) => "}",
        Opener::Substitution => "}`",
        Opener::Header | Opener::Parenthesis => ")",
        Opener::Array | Opener::Index => "]",
    });
    text.iter()
        .copied()
        .chain(closers.flat_map(str::encode_utf16))
        .collect()
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{FEFF}'
}

fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || matches!(character, '_' | '$' | '#' | '\\')
        || !character.is_ascii() && !is_space(character)
}

fn is_one_of(word: &[u16], choices: &[&str]) -> bool {
    let spells = |choice: &&str| choice.bytes().map(u16::from).eq(word.iter().copied());
    choices.iter().any(spells)
}

impl<'a> Scanner<'a> {
    fn new(text: &'a [u16]) -> Self {
        Self {
            text,
            offset: 0,
            place: Place::START,
            outline: Outline::default(),
            open: Vec::new(),
            depth: Depth::default(),
            after_operand: false,
            last_word: &[],
            last_end: (0, 1),
            after_dot: false,
            has_types: false,
            open_import: None,
            lead: Lead::Nothing,
        }
    }

    fn peek(&self) -> Option<char> {
        let unit = *self.text.get(self.offset)?;
        Some(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn next(&mut self) -> Option<char> {
        let character = self.peek()?;
        let is_low_surrogate = (0xDC00..0xE000).contains(&self.text[self.offset]);
        self.offset += 1;
        if is_line_end(character) && !(character == '\r' && self.peek() == Some('\n')) {
            self.place.line += 1;
            self.place.column = 1;
        } else if !is_low_surrogate {
            self.place.column += 1;
        }
        Some(character)
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        while self.peek().is_some_and(&wanted) {
            self.next();
        }
    }

    fn token(&mut self) {
        let sighting = Sighting {
            place: self.place,
            offset: self.offset as u32,
            end: 0,
        };
        match (self.next().unwrap_or(' '), self.peek()) {
            (first, _) if is_space(first) => {}
            ('/', Some('/')) => self.skip_while(|character| !is_line_end(character)),
            ('/', Some('*')) => {
                self.next();
                while self
                    .next()
                    .is_some_and(|c| c != '*' || self.peek() != Some('/'))
                {}
                self.next();
            }
            (first, _) if is_word_part(first) => {
                self.word(sighting);
                self.last_end = (self.offset, self.place.line);
            }
            (first, _) => {
                self.follow_usings(sighting.offset as usize, sighting.place);
                let (end, line) = self.last_end;
                let starts_line = end > 0 && line < sighting.place.line;
                // Without the separator before it, `-->` would start a comment.
                let guards_arrow = || self.text[self.offset..].starts_with(&b"-->".map(u16::from));
                if matches!(first, ',' | ';') && starts_line && !guards_arrow() {
                    self.outline.leading_separators.push(end..self.offset);
                }
                if self.after_operand && !matches!(first, ')' | ']' | '}' | ',' | ';') {
                    self.outline.operators.push(sighting.place);
                }
                self.after_operand = self.punctuation(first, sighting);
                if matches!(first, '"' | '\'') && self.open.is_empty() || matches!(first, '(' | '.')
                {
                    self.end_import(sighting.offset as usize..self.offset);
                }
                self.after_dot = first == '.';
                self.last_word = &[];
                self.last_end = (self.offset, self.place.line);
            }
        }
    }

    fn word(&mut self, sighting: Sighting) {
        self.skip_while(is_word_part);
        self.follow_usings(sighting.offset as usize, sighting.place);
        let word = &self.text[sighting.offset as usize..self.offset];
        let is_property = std::mem::take(&mut self.after_dot);
        let is = |choices: &[&str]| !is_property && is_one_of(word, choices);
        let landmarks = ["for", "while", "do", "throw", "class"];
        if let Some(landmark) = landmarks.iter().position(|name| is(&[name])) {
            self.outline.sightings[landmark].push(sighting);
        }
        self.outline.may_compile_text |= is_one_of(word, &["eval", "Function"]);
        if is(&["assert"]) && self.is_import_assertion(sighting.offset as usize) {
            self.outline
                .import_assertions
                .push(sighting.offset as usize);
        }
        if is(&["import"]) && self.open.is_empty() {
            self.open_import = Some(self.outline.bare_imports.len());
        }
        if is(&["of", "async"]) && !is_one_of(self.last_word, &["as"]) {
            self.note_bare_import(sighting.offset as usize..self.offset);
        }
        let continues = is(&["in", "instanceof", "of", "else"]) || self.has_types && is(TYPE_WORDS);
        if continues {
            self.outline.operators.push(sighting.place);
        } else if self.after_operand {
            // Two operands meet only where a statement ends without a semicolon.
            self.depth.end_statement();
        }
        let prefixes = [
            "return", "typeof", "void", "delete", "new", "throw", "case", "do", "yield", "await",
        ];
        self.after_operand = !continues && !is(&prefixes);
        if is(&["else"]) {
            self.depth.resume_statement();
        }
        if !self.after_operand {
            self.depth.add_operator();
        }
        self.last_word = if is_property { &[] } else { word };
    }

    /// Returns whether the token ends an operand.
    fn punctuation(&mut self, first: char, sighting: Sighting) -> bool {
        match first {
            '"' | '\'' => self.literal(first),
            '/' if !self.after_operand => self.literal(first),
            '`' => return self.template(),
            '{' => {
                let braces = &mut self.outline.sightings[Landmark::OpenBrace as usize];
                braces.push(sighting);
                let opener = Opener::Brace(braces.len() - 1);
                self.enter(opener);
            }
            '(' if is_one_of(self.last_word, &["if", "while", "for"]) => self.enter(Opener::Header),
            '[' if !self.after_operand => self.enter(Opener::Array),
            '(' => self.enter(Opener::Parenthesis),
            '[' => self.enter(Opener::Index),
            ')' | ']' | '}' => return self.leave(),
            ';' => self.depth.end_statement(),
            ',' => self
                .depth
                .end_item(!matches!(self.open.last(), Some((Opener::Array, _)))),
            '+' | '-' if self.peek() == Some(first) => {
                self.next();
                self.depth.add_operator();
                return self.after_operand;
            }
            '!' if self.has_types && self.after_operand && self.peek() != Some('=') => {
                self.depth.add_operator();
                return true;
            }
            '<' if self.has_types => self.depth.open_angle(),
            '=' if self.has_types && self.peek() == Some('>') => {
                self.next();
                self.depth.add_operator();
            }
            '>' if self.has_types => self.depth.close_angle(),
            _ => self.depth.add_operator(),
        }
        matches!(first, '"' | '\'') || first == '/' && !self.after_operand
    }

    fn enter(&mut self, opener: Opener) {
        let inner = self.depth.inside();
        self.open
            .push((opener, std::mem::replace(&mut self.depth, inner)));
    }

    fn leave(&mut self) -> bool {
        let Some((opener, outer)) = self.open.pop() else {
            return true;
        };
        let inner = std::mem::replace(&mut self.depth, outer);
        self.depth.absorb(inner);
        match opener {
            Opener::Brace(index) => {
                let braces = &mut self.outline.sightings[Landmark::OpenBrace as usize];
                braces[index].end = self.offset as u32;
                true
            }
            Opener::Substitution => self.template(),
            Opener::Header => false,
            _ => true,
        }
    }

    /// Skips the rest of a string or regular expression.
    fn literal(&mut self, quote: char) {
        let mut in_class = false;
        while let Some(character) = self.next() {
            match character {
                '\\' => {
                    let continues_line = self.next() == Some('\r');
                    self.skip_while(|next| continues_line && next == '\n');
                }
                '[' | ']' if quote == '/' => in_class = character == '[',
                '\n' | '\r' => return,
                _ if character == quote && !in_class => return,
                _ => {}
            }
        }
    }

    /// Skips template text. Returns whether the template ended, as opposed to a `${`.
    fn template(&mut self) -> bool {
        while let Some(character) = self.next() {
            match character {
                '\\' => _ = self.next(),
                '`' => break,
                '$' if self.peek() == Some('{') => {
                    self.next();
                    self.enter(Opener::Substitution);
                    return false;
                }
                _ => {}
            }
        }
        true
    }
}
