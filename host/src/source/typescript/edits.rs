//! Changes to a text that keep every line where it is, and every column where they can.

use oxc_parser::Token;
use oxc_span::Span;

pub fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

pub struct Edits<'a> {
    text: &'a str,
    tokens: &'a [Token],
    /// Each span becomes its text, and then spaces. No two overlap.
    changes: Vec<(Span, String)>,
}

impl<'a> Edits<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        Self {
            text,
            tokens,
            changes: Vec::new(),
        }
    }

    pub fn text(&self, span: Span) -> &'a str {
        span.source_text(self.text)
    }

    pub fn has_line_end(&self, start: u32, end: u32) -> bool {
        self.text(Span::new(start, end)).contains(is_line_end)
    }

    fn tokens_from(&self, offset: u32) -> impl Iterator<Item = Span> + use<'a> {
        let first = self.tokens.partition_point(|token| token.start() < offset);
        self.tokens[first..].iter().map(Token::span)
    }

    /// The last token that starts before `offset`.
    pub fn token_before(&self, offset: u32) -> Span {
        let count = self.tokens.partition_point(|token| token.start() < offset);
        let last = self.tokens[..count].last();
        last.map_or(Span::empty(offset), Token::span)
    }

    /// Those of the tokens from `start` to `end` that are one of the words.
    pub fn words(&self, start: u32, end: u32, words: &[&str]) -> Vec<Span> {
        let within = self.tokens_from(start).take_while(|it| it.end <= end);
        within
            .filter(|&it| words.contains(&self.text(it)))
            .collect()
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.changes.push((span, text.into()));
    }

    pub fn insert(&mut self, offset: u32, text: impl Into<String>) {
        self.replace(Span::empty(offset), text);
    }

    pub fn blank(&mut self, span: Span) {
        self.replace(span, "");
    }

    /// Blanks an item of a list, and its comma.
    pub fn blank_item(&mut self, item: Span) {
        self.blank(item);
        self.blank_comma_after(item);
    }

    pub fn blank_comma_after(&mut self, item: Span) {
        let next = self.tokens_from(item.end).next();
        if let Some(comma) = next.filter(|&it| self.text(it) == ",") {
            self.blank(comma);
        }
    }

    /// Blanks the `?` or `!` that follows a name, which may be in brackets.
    pub fn blank_mark_after(&mut self, name: Span) {
        if let Some(mark) = self.tokens_from(name.end).find(|&it| self.text(it) != "]") {
            self.blank(mark);
        }
    }

    /// If a type was the end of a statement, what is left must not run on into the next line.
    pub fn close_statement(&mut self, statement: Span) {
        if let Some((span, text)) = self.changes.last_mut()
            && span.end == statement.end
            && text.is_empty()
        {
            text.push(';');
        }
    }

    pub fn apply(mut self) -> Vec<u16> {
        self.changes.sort_by_key(|(span, _)| (span.start, span.end));
        let mut units = Vec::with_capacity(self.text.len());
        let mut done = 0;
        for (span, text) in &self.changes {
            units.extend(self.text(Span::new(done, span.start)).encode_utf16());
            units.extend(text.encode_utf16());
            let mut covered = text.chars().count();
            for character in self.text(*span).chars() {
                if is_line_end(character) {
                    units.push(character as u16);
                    covered = 0;
                } else if covered > 0 {
                    covered -= 1;
                } else {
                    let blank = if character == '\t' { b'\t' } else { b' ' };
                    units.extend(std::iter::repeat_n(u16::from(blank), character.len_utf16()));
                }
            }
            done = span.end;
        }
        units.extend(self.text[done as usize..].encode_utf16());
        units
    }
}
