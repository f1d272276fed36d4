//! The walk over the syntax tree, and the types within expressions and functions.

use super::edits::Edits;
use oxc_allocator::Vec as ArenaVec;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub const MODIFIERS: &[&str] = &["override", "private", "protected", "public", "readonly"];

pub type Names<'a> = FxHashSet<&'a str>;

/// Where a feature that is not supported starts, and its name.
pub type Refusal = (u32, &'static str);

pub struct Eraser<'a> {
    pub edits: Edits<'a>,
    /// The names that the remaining code reads or writes, in any scope.
    pub used: Names<'a>,
    /// The names that the remaining code declares, in any scope.
    pub declared: Names<'a>,
    /// The members of each enum of the current block.
    pub enums: FxHashMap<&'a str, Names<'a>>,
    /// The enum whose members are being read, and those that it has so far.
    pub open_enum: Option<(&'a str, Names<'a>)>,
    refusal: Option<Refusal>,
}

impl<'a> Eraser<'a> {
    pub fn new(edits: Edits<'a>) -> Self {
        Self {
            edits,
            used: Names::default(),
            declared: Names::default(),
            enums: FxHashMap::default(),
            open_enum: None,
            refusal: None,
        }
    }

    pub fn erase(mut self, program: &Program<'a>) -> Result<Vec<u16>, Refusal> {
        self.visit_program(program);
        self.erase_specifiers(program);
        self.refusal.map_or_else(|| Ok(self.edits.apply()), Err)
    }

    pub fn refuse(&mut self, span: Span, feature: &'static str) {
        self.refusal.get_or_insert((span.start, feature));
    }

    /// For `as`, `satisfies` and `!`.
    fn erase_suffix(&mut self, whole: Span, operand: &Expression<'a>) {
        self.visit_expression(operand);
        self.edits.blank(Span::new(operand.span().end, whole.end));
    }
}

impl<'a> Visit<'a> for Eraser<'a> {
    fn visit_ts_type_annotation(&mut self, it: &TSTypeAnnotation<'a>) {
        self.edits.blank(it.span);
    }

    fn visit_ts_type_parameter_declaration(&mut self, it: &TSTypeParameterDeclaration<'a>) {
        self.edits.blank(it.span);
    }

    fn visit_ts_type_parameter_instantiation(&mut self, it: &TSTypeParameterInstantiation<'a>) {
        self.edits.blank(it.span);
    }

    fn visit_ts_this_parameter(&mut self, it: &TSThisParameter<'a>) {
        self.edits.blank_item(it.span);
    }

    fn visit_ts_as_expression(&mut self, it: &TSAsExpression<'a>) {
        self.erase_suffix(it.span, &it.expression);
    }

    fn visit_ts_satisfies_expression(&mut self, it: &TSSatisfiesExpression<'a>) {
        self.erase_suffix(it.span, &it.expression);
    }

    fn visit_ts_non_null_expression(&mut self, it: &TSNonNullExpression<'a>) {
        self.erase_suffix(it.span, &it.expression);
    }

    /// Without parentheses, `() => <T>{}` would have a block for its body.
    fn visit_ts_type_assertion(&mut self, it: &TSTypeAssertion<'a>) {
        let cast = Span::new(it.span.start, it.expression.span().start);
        self.edits.replace(cast, "(");
        self.visit_expression(&it.expression);
        self.edits.insert(it.span.end, ")");
    }

    /// No line may end after `async` or `return`, nor before `=>`. So the parentheses of the
    /// parameters move out past types that have line ends.
    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        let Span { start, end, .. } = it.params.span;
        match &it.type_parameters {
            Some(types) if self.edits.has_line_end(types.span.start, start) => {
                let opening = Span::new(types.span.start, start + 1);
                self.edits.replace(opening, "(");
            }
            Some(types) => self.edits.blank(types.span),
            None => {}
        }
        self.visit_formal_parameters(&it.params);
        match &it.return_type {
            Some(result) if self.edits.has_line_end(end, result.span.end) => {
                let last = self.edits.token_before(result.span.end);
                self.edits.blank(Span::new(end - 1, last.start));
                let closing = Span::new(last.start, result.span.end);
                self.edits.replace(closing, ")");
            }
            Some(result) => self.edits.blank(result.span),
            None => {}
        }
        self.visit_arrow_function_body(&it.body);
    }

    fn visit_formal_parameter(&mut self, it: &FormalParameter<'a>) {
        let name = it.pattern.span();
        for modifier in self.edits.words(it.span.start, name.start, MODIFIERS) {
            self.edits.blank(modifier);
        }
        if it.optional {
            self.edits.blank_mark_after(name);
        }
        walk::walk_formal_parameter(self, it);
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if it.definite {
            self.edits.blank_mark_after(it.id.span());
        }
        walk::walk_variable_declarator(self, it);
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        let name = it.name.as_str();
        self.used.insert(name);
        if let Some((owner, members)) = &self.open_enum
            && members.contains(name)
        {
            self.edits.insert(it.span.start, format!("{owner}."));
        }
    }

    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        self.declared.insert(it.name.as_str());
    }

    fn visit_statements(&mut self, it: &ArenaVec<'a, Statement<'a>>) {
        let outer = std::mem::take(&mut self.enums);
        walk::walk_statements(self, it);
        self.enums = outer;
    }

    fn visit_statement(&mut self, it: &Statement<'a>) {
        self.erase_statement(it);
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        self.erase_class(it);
    }

    fn visit_class_element(&mut self, it: &ClassElement<'a>) {
        self.erase_member(it);
    }

    fn visit_ts_class_implements(&mut self, _: &TSClassImplements<'a>) {}

    fn visit_decorator(&mut self, it: &Decorator<'a>) {
        self.refuse(it.span, "decorators");
    }
}
