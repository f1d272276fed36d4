//! Statements that only TypeScript has, and the types among imports and exports.

use super::eraser::{Eraser, Names};
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

fn declaration_of<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s Declaration<'a>> {
    match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        _ => statement.as_declaration(),
    }
}

fn has_only_types(namespace: &TSNamespaceDeclaration) -> bool {
    match &namespace.body {
        TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => has_only_types(inner),
        TSNamespaceDeclarationBody::TSModuleBlock(block) => block.body.iter().all(does_nothing),
    }
}

fn does_nothing(statement: &Statement) -> bool {
    if let Some(declaration) = declaration_of(statement) {
        return match declaration {
            Declaration::FunctionDeclaration(function) => function.body.is_none(),
            Declaration::TSNamespaceDeclaration(it) => it.declare || has_only_types(it),
            Declaration::TSImportEqualsDeclaration(import) => import.import_kind.is_type(),
            Declaration::TSTypeAliasDeclaration(_)
            | Declaration::TSInterfaceDeclaration(_)
            | Declaration::TSExternalModuleDeclaration(_)
            | Declaration::TSGlobalDeclaration(_) => true,
            _ => declaration.declare(),
        };
    }
    match statement {
        Statement::ImportDeclaration(it) => it.import_kind.is_type(),
        Statement::ExportAllDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportNamedDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportFromDeclaration(it) => it.export_kind.is_type(),
        Statement::ExportDefaultDeclaration(it) => match &it.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(it) => it.body.is_none(),
            other => matches!(
                other,
                ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)
            ),
        },
        Statement::TSNamespaceExportDeclaration(_) | Statement::EmptyStatement(_) => true,
        _ => false,
    }
}

impl<'a> Eraser<'a> {
    pub fn erase_statement(&mut self, statement: &Statement<'a>) {
        let span = statement.span();
        if does_nothing(statement) {
            // The statement before may have no semicolon.
            return self.edits.replace(span, ";");
        }
        match (statement, declaration_of(statement)) {
            (_, Some(Declaration::TSEnumDeclaration(it))) => self.rewrite_enum(span, it),
            (_, Some(Declaration::TSNamespaceDeclaration(_))) => {
                self.refuse(
                    span,
                    "a namespace that holds values. Use a module or an object",
                );
            }
            (_, Some(Declaration::TSImportEqualsDeclaration(it))) => {
                let words = self.edits.words(span.start, it.id.span.start, &["import"]);
                for keyword in words {
                    self.edits.replace(keyword, "const");
                }
                walk::walk_statement(self, statement);
            }
            (Statement::TSExportAssignment(it), _) => {
                let head = Span::new(span.start, it.expression.span().start);
                self.edits.replace(head, "module.exports = ");
                self.visit_expression(&it.expression);
            }
            _ => walk::walk_statement(self, statement),
        }
        self.edits.close_statement(span);
    }

    /// Removes from the lists of imports and exports what is not a value. An import that is never
    /// used as one may be a type, which its module will not have. The module is loaded all the same.
    pub fn erase_specifiers(&mut self, program: &Program<'a>) {
        let types: Names = (program.body.iter())
            .filter(|statement| does_nothing(statement))
            .filter_map(|statement| Some(declaration_of(statement)?.id()?.name.as_str()))
            .filter(|name| !self.declared.contains(name))
            .collect();
        let is_used = |name| self.used.contains(name) || self.used.contains("eval");
        let mut unwanted = Vec::new();
        for statement in program.body.iter().filter(|it| !does_nothing(it)) {
            match statement {
                Statement::ImportDeclaration(import) => {
                    for specifier in import.specifiers.iter().flatten() {
                        if let ImportDeclarationSpecifier::ImportSpecifier(it) = specifier
                            && (it.import_kind.is_type() || !is_used(it.local.name.as_str()))
                        {
                            unwanted.push(it.span);
                        }
                    }
                }
                Statement::ExportNamedDeclaration(export) => {
                    let is_type = |it: &&ExportSpecifier| {
                        it.export_kind.is_type() || types.contains(it.local.name().as_str())
                    };
                    unwanted.extend(export.specifiers.iter().filter(is_type).map(|it| it.span));
                }
                Statement::ExportFromDeclaration(export) => {
                    let specifiers = export.specifiers.iter();
                    let types = specifiers.filter(|it| it.export_kind.is_type());
                    unwanted.extend(types.map(|it| it.span));
                }
                _ => {}
            }
        }
        for specifier in unwanted {
            self.edits.blank_item(specifier);
        }
    }
}
