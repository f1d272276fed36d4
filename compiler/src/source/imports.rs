//! Notes the forms of `import` that boa does not take.

use super::Scanner;
use std::ops::Range;

pub struct BareImport {
    pub name: Range<usize>,
    /// The offset after the name, and after its comma if it has one.
    pub end: usize,
    /// The string that names the module.
    pub module: Range<usize>,
}

impl Scanner<'_> {
    pub(super) fn end_import(&mut self, module: Range<usize>) {
        if let Some(first) = self.open_import.take() {
            for import in &mut self.outline.bare_imports[first..] {
                import.module = module.clone();
            }
        }
    }

    pub(super) fn note_bare_import(&mut self, name: Range<usize>) {
        if self.open_import.is_none() || self.open.len() != 1 {
            return;
        }
        let rest = self.text[name.end..].iter().map(|&unit| u8::try_from(unit));
        let mut rest = (name.end..).zip(rest);
        let end = match rest.find(|(_, byte)| !byte.is_ok_and(|it| it.is_ascii_whitespace())) {
            Some((offset, Ok(b','))) => offset + 1,
            Some((_, Ok(b'}'))) => name.end,
            _ => return,
        };
        let module = 0..0;
        (self.outline.bare_imports).push(BareImport { name, end, module });
    }

    pub(super) fn is_import_assertion(&self, start: usize) -> bool {
        let solid = |&unit: &u16| u8::try_from(unit).ok().filter(|&byte| byte != b' ');
        let before = self.text[..start].iter().rev().find_map(solid);
        let after = self.text[self.offset..].iter().find_map(solid);
        matches!((before, after), (Some(b'"' | b'\''), Some(b'{')))
    }
}
