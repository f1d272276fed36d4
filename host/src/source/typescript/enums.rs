//! An enum becomes a function that adds each member to an object, on the member's own line.

use super::eraser::Eraser;
use oxc_ast::ast::{TSEnumDeclaration, TSEnumMemberName};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

impl<'a> Eraser<'a> {
    /// `statement` includes any `export`. A second enum of one name adds to the first.
    pub fn rewrite_enum(&mut self, statement: Span, declaration: &TSEnumDeclaration<'a>) {
        let name = declaration.id.name.as_str();
        let body = declaration.body.span;
        let earlier = self.enums.remove(name);
        let (start, binding, object) = match earlier {
            Some(_) => (statement.start, ";".to_owned(), name),
            None => (declaration.span.start, format!("const {name} = "), "{}"),
        };
        let opening = format!("{binding}(({name}, enum$) => (");
        (self.edits).replace(Span::new(start, body.start + 1), opening);
        self.declared.insert(name);

        let outer = self.open_enum.replace((name, earlier.unwrap_or_default()));
        for member in &declaration.body.members {
            let key = member.id.static_name().as_str();
            let literal = match &member.id {
                TSEnumMemberName::Identifier(_) => format!("\"{key}\""),
                quoted => self.edits.text(quoted.span()).to_owned(),
            };
            if let Some(value) = &member.initializer {
                let head = Span::new(member.span.start, value.span().start);
                self.edits.replace(head, format!("enum$({literal}, "));
                self.visit_expression(value);
                self.edits.insert(member.span.end, "),");
            } else {
                (self.edits).replace(member.span, format!("enum$({literal}),"));
            }
            self.edits.blank_comma_after(member.span);
            if let Some((_, members)) = &mut self.open_enum {
                members.insert(key);
            }
        }
        self.enums
            .extend(std::mem::replace(&mut self.open_enum, outer));

        let closing = format!("{name}))(...{ADDER}({object}));");
        (self.edits).replace(Span::new(body.end - 1, body.end), closing);
    }
}

/// Gives the object, and the function that adds a member to it. A number also maps back to its name.
const ADDER: &str = "((members, last = -1) => [members, (name, value = last + 1) => { \
    members[name] = last = value; if (typeof value !== \"string\") members[value] = name; }])";
