//! The modifiers of classes and their members, and parameter properties.

use super::eraser::{Eraser, MODIFIERS};
use oxc_ast::ast::*;
use oxc_ast_visit::walk;
use oxc_span::{GetSpan, Span};

impl<'a> Eraser<'a> {
    pub fn erase_class(&mut self, class: &Class<'a>) {
        if class.r#abstract {
            let words = (self.edits).words(class.span.start, class.body.span.start, &["abstract"]);
            if let Some(&keyword) = words.first() {
                self.edits.blank(keyword);
            }
        }
        if let (Some(first), Some(last)) = (class.implements.first(), class.implements.last()) {
            let keyword = self.edits.token_before(first.span.start);
            self.edits.blank(Span::new(keyword.start, last.span.end));
        }
        for member in &class.body.body {
            if let ClassElement::MethodDefinition(method) = member
                && method.kind == MethodDefinitionKind::Constructor
            {
                self.add_parameter_properties(class, &method.value);
            }
        }
        walk::walk_class(self, class);
    }

    /// They are the class's first fields, and are set as soon as the constructor has a `this`.
    fn add_parameter_properties(&mut self, class: &Class<'a>, constructor: &Function<'a>) {
        let properties = constructor.params.items.iter();
        let names: Vec<&str> = properties
            .filter(|it| it.accessibility.is_some() || it.readonly || it.r#override)
            .map(|it| self.edits.text(it.pattern.span()))
            .collect();
        let Some(body) = constructor.body.as_ref().filter(|_| !names.is_empty()) else {
            return;
        };
        let calls_super = |statement: &&Statement| {
            matches!(statement, Statement::ExpressionStatement(it)
                if it.expression.is_super_call_expression())
        };
        let offset = match body.statements.iter().find(calls_super) {
            Some(call) => call.span().end,
            None if class.heritage.is_none() => body.span.start + 1,
            None => {
                let feature = "parameter properties unless super() is a statement of its own";
                return self.refuse(constructor.span, feature);
            }
        };
        let (mut fields, mut assignments) = (String::new(), ";".to_owned());
        for name in names {
            fields += &format!(" {name};");
            assignments += &format!(" this.{name} = {name};");
        }
        self.edits.insert(class.body.span.start + 1, fields);
        self.edits.insert(offset, assignments);
    }

    pub fn erase_member(&mut self, member: &ClassElement<'a>) {
        let span = member.span();
        let (key, has_mark) = match member {
            ClassElement::MethodDefinition(it) if it.value.body.is_some() => (&it.key, it.optional),
            ClassElement::PropertyDefinition(it)
                if !it.declare && it.r#type == PropertyDefinitionType::PropertyDefinition =>
            {
                (&it.key, it.optional || it.definite)
            }
            ClassElement::AccessorProperty(it)
                if it.r#type == AccessorPropertyType::AccessorProperty =>
            {
                return self.refuse(span, "accessor fields");
            }
            ClassElement::StaticBlock(_) => return walk::walk_class_element(self, member),
            _ => return self.edits.replace(span, ";"),
        };
        for modifier in self.edits.words(span.start, key.span().start, MODIFIERS) {
            // The member before may have no semicolon.
            let is_first = modifier.start == span.start;
            (self.edits).replace(modifier, if is_first { ";" } else { "" });
        }
        if has_mark {
            self.edits.blank_mark_after(key.span());
        }
        walk::walk_class_element(self, member);
        self.edits.close_statement(span);
    }
}
