//! Runs boa's parser, and words its errors.

use crate::error::CompileError;
use crate::source::{self, Outline, Place};
use boa_ast::declaration::ExportDeclaration;
use boa_ast::function::FunctionBody;
use boa_ast::scope::Scope;
use boa_ast::{Keyword, Module, ModuleItem, Span, Statement, StatementList};
use boa_interner::Interner;
use boa_parser::{Error, Parser, Source, lexer};
use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grammar {
    Script,
    StrictScript,
    FunctionBody,
}

pub struct Parsed {
    pub body: FunctionBody,
    pub outline: Outline,
}

/// What stands for `using` in a text that boa refuses, since it takes that name for a keyword.
pub const DISGUISED_USING: &str = "usin\u{2118}";

pub fn parse(
    text: &[u16],
    grammar: Grammar,
    interner: &mut Interner,
) -> Result<Parsed, CompileError> {
    let text = without_hashbang(text);
    let (outline, end) = source::scan(&text)?;
    let body = despite_quirks(&text, &outline, |text| parse_body(text, grammar, interner))
        .map_err(|error| describe(error, end))?;
    Ok(Parsed { body, outline })
}

fn parse_body(
    text: &[u16],
    grammar: Grammar,
    interner: &mut Interner,
) -> Result<FunctionBody, Error> {
    let mut parser = Parser::new(Source::from_utf16(text));
    if grammar == Grammar::StrictScript {
        parser.set_strict();
    }
    let function_body = (grammar == Grammar::FunctionBody)
        .then(|| parser.parse_function_body(interner, false, false))
        .transpose()?;
    // A function body stops quietly at a stray `}`, which this then reports. The `eval` grammar
    // skips boa's scope analysis, and leaves to `lower` some checks that boa reports with no place.
    let (mut script, _) = parser.parse_eval(true, interner)?;
    Ok(function_body.unwrap_or_else(|| {
        let statements: StatementList = std::mem::take(script.statements_mut());
        FunctionBody::new(statements, Span::new((1, 1), (1, 1)))
    }))
}

/// The scan is rough, so a text is changed only if boa refuses it, or may have misread it.
fn despite_quirks<T>(
    text: &[u16],
    outline: &Outline,
    mut parse: impl FnMut(&[u16]) -> Result<T, Error>,
) -> Result<T, Error> {
    let first = parse(text);
    let has_quirks = !outline.usings.is_empty()
        || !outline.using_declarations.is_empty()
        || !outline.leading_separators.is_empty();
    if first.is_ok() && !outline.has_using_at_line_end || !has_quirks {
        return first;
    }
    let mut text = text.to_vec();
    let disguise: Vec<u16> = DISGUISED_USING.encode_utf16().collect();
    for &offset in &outline.usings {
        text[offset..][..disguise.len()].copy_from_slice(&disguise);
    }
    for declaration in &outline.using_declarations {
        text[declaration.using_at..][.."using".len()].copy_from_slice(&b"const".map(u16::from));
        if let Some(offset) = declaration.await_at {
            text[offset..][.."await".len()].fill(b' '.into());
        }
    }
    // Boa ends a statement at the end of a line, even if the next one starts with its `,` or `;`.
    // Moving that up changes no token's offset or line.
    for gap in &outline.leading_separators {
        text[gap.clone()].rotate_right(1);
    }
    parse(&text)
}

pub fn parse_module(
    text: &[u16],
    interner: &mut Interner,
) -> Result<(Module, Outline), CompileError> {
    let mut text = without_hashbang(text);
    let (outline, end) = source::scan(&text)?;
    // node 20 still takes the older keyword, and boa only the newer.
    for &offset in &outline.import_assertions {
        let keyword = b"with  ".map(u16::from);
        text.to_mut()[offset..][..keyword.len()].copy_from_slice(&keyword);
    }
    // Boa wants an `as` after these names. Imports are hoisted, so they can get one at the end.
    for import in &outline.bare_imports {
        let [name, module] =
            [&import.name, &import.module].map(|it| String::from_utf16_lossy(&text[it.clone()]));
        let text = text.to_mut();
        for unit in &mut text[import.name.start..import.end] {
            if !matches!(u8::try_from(*unit), Ok(b'\n' | b'\r')) {
                *unit = b' '.into();
            }
        }
        text.extend(format!("\n;import {{ {name} as {name} }} from {module};").encode_utf16());
    }
    let mut parse = |text: &[u16]| {
        Parser::new(Source::from_utf16(text)).parse_module(&Scope::new_global(), interner)
    };
    let module = despite_quirks(&text, &outline, |text| {
        parse(text).or_else(|error| {
            // Boa wants a token after `export { a }`, even at the end of the text.
            let closed = [text, &[b'\n', b';'].map(u16::from)].concat();
            parse(&closed).ok().filter(ends_with_list).ok_or(error)
        })
    });
    Ok((module.map_err(|error| describe(error, end))?, outline))
}

fn ends_with_list(module: &Module) -> bool {
    let empty = ModuleItem::StatementListItem(Statement::Empty.into());
    let last = module.items().items().iter().rfind(|&item| *item != empty);
    matches!(last, Some(ModuleItem::ExportDeclaration(export))
        if matches!(**export, ExportDeclaration::List(_)))
}

fn without_hashbang(text: &[u16]) -> Cow<'_, [u16]> {
    let mut text = Cow::Borrowed(text);
    if text.starts_with(&[b'#', b'!'].map(u16::from)) {
        text.to_mut()[..2].fill(b'/'.into());
    }
    text
}

fn unexpected(token: &str) -> String {
    let is_word = |character: char| character.is_alphabetic() || matches!(character, '_' | '$');
    if token.starts_with(|character: char| character.is_ascii_digit()) {
        "Unexpected number".to_owned()
    } else if token.starts_with(is_word) && token.parse::<Keyword>().is_err() {
        format!("Unexpected identifier '{token}'")
    } else {
        format!("Unexpected token '{token}'")
    }
}

fn describe(error: Error, end: Place) -> CompileError {
    let (message, place): (String, _) = match error {
        Error::Expected { found, span, .. } | Error::Unexpected { found, span, .. } => {
            (unexpected(&found), span.start().into())
        }
        Error::AbruptEnd => ("Unexpected end of input".to_owned(), end),
        Error::General { message, position }
        | Error::Lex {
            err: lexer::Error::Syntax(message, position),
        } => (message.into(), position.into()),
        other => (other.to_string(), end),
    };
    let message = message.replace(DISGUISED_USING, "using");
    let mut characters = message.chars();
    let first = characters.next().map(|first| first.to_ascii_uppercase());
    CompileError::new(
        first.into_iter().chain(characters).collect::<String>(),
        place,
    )
}
