//! ES modules.
//!
//! A module's top level is an async function of the loader's record and `import.meta`. It declares
//! its imports and exports, and pauses. It is then sent its imports, and pauses again until its
//! turn to run. Each export, and so each import, is a function that reads the variable.

use super::Lowerer;
use super::functions::Signature;
use super::scopes::Name;
use crate::bindings::{BindingId, BindingKind};
use crate::error::CompileError;
use crate::parse::parse_module;
use crate::source::Place;
use crate::tree::*;
use boa_ast::declaration::{
    ExportDeclaration, ExportEntry, ImportName, LexicalDeclaration, ReExportImportName, Variable,
};
use boa_ast::expression::Identifier;
use boa_ast::function::FunctionBody;
use boa_ast::{
    ModuleItem, ModuleItemList, Span, Spanned, Statement, StatementList, StatementListItem,
};
use boa_interner::{Interner, Sym};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

pub fn module(source: &[u16]) -> Result<Program, CompileError> {
    let mut interner = Interner::new();
    let (module, outline) = parse_module(source, &mut interner)?;
    let items = module.items().items().iter().filter_map(as_statement);
    let list = StatementList::new(items.collect::<Vec<_>>(), Default::default(), true);
    let body = FunctionBody::new(list, Span::new((1, 1), (1, 1)));

    let mut lowerer = Lowerer::new(interner, &outline);
    let flags = FUNCTION_IS_STRICT | FUNCTION_IS_ASYNC;
    lowerer.begin_function(Signature::new(text(""), flags, Place::START));
    let [record, meta] = [(); 2].map(|()| {
        let binding = lowerer.hidden();
        lowerer.add_parameter(binding);
        binding
    });
    lowerer.import_meta = Some(meta);
    lowerer.open_body_scope();
    lowerer.declare_lexicals(body.statements());
    lowerer.declare_vars(&body);
    let linking = lowerer.link(module.items(), record);
    let rest = lowerer.items(body.statements(), true);
    let mut statements = std::mem::take(&mut lowerer.innermost().hoisted);
    statements.extend(linking.into_iter().map(Stmt::Expr).chain(rest));
    lowerer.finish(statements)
}

/// An item without its `export`. What has no name of its own is called `default`.
fn as_statement(item: &ModuleItem) -> Option<StatementListItem> {
    use ExportDeclaration::*;
    let export = match item {
        ModuleItem::StatementListItem(item) => return Some(item.clone()),
        ModuleItem::ImportDeclaration(_) => return None,
        ModuleItem::ExportDeclaration(export) => (**export).clone(),
    };
    let declaration: boa_ast::Declaration = match export {
        ReExport { .. } | List(_) => return None,
        VarStatement(variables) => return Some(Statement::Var(variables).into()),
        Declaration(declaration) => declaration,
        DefaultFunctionDeclaration(function) => function.into(),
        DefaultGeneratorDeclaration(function) => function.into(),
        DefaultAsyncFunctionDeclaration(function) => function.into(),
        DefaultAsyncGeneratorDeclaration(function) => function.into(),
        DefaultClassDeclaration(class) => (*class).into(),
        DefaultAssignmentExpression(value) => {
            let name = Identifier::new(Sym::DEFAULT, value.span());
            let variables = vec![Variable::from_identifier(name, Some(value))];
            LexicalDeclaration::Const(variables.try_into().ok()?).into()
        }
    };
    Some(declaration.into())
}

impl Lowerer<'_> {
    /// The steps that come before a module's own code. `Runtime::DeclareModule` describes the lists.
    fn link(&mut self, items: &ModuleItemList, record: BindingId) -> Vec<Expr> {
        let (mut imports, mut variables) = (Vec::new(), Vec::new());
        for entry in items.import_entries() {
            let name = match entry.import_name() {
                ImportName::Name(name) => Some(name),
                ImportName::Namespace => None,
            };
            imports.extend(self.names([Some(entry.module_request()), name]));
            variables
                .push(self.declare(Name::Plain(entry.local_name().sym()), BindingKind::Import));
        }
        let (mut exports, mut passed_on) = (Vec::new(), Vec::new());
        for entry in items.export_entries() {
            match entry {
                ExportEntry::Ordinary(entry) => {
                    exports.extend(self.names([Some(entry.export_name())]));
                    exports.push(self.reader(entry.local_name()));
                }
                ExportEntry::StarReExport { module_request, .. } => {
                    passed_on.extend(self.names([None, Some(module_request), None]));
                }
                ExportEntry::ReExport(entry) => {
                    let name = match entry.import_name() {
                        ReExportImportName::Name(name) => Some(name),
                        ReExportImportName::Star => None,
                    };
                    let names = [
                        Some(entry.export_name()),
                        Some(entry.module_request()),
                        name,
                    ];
                    passed_on.extend(self.names(names));
                }
            }
        }
        let requests = items
            .requests()
            .into_iter()
            .flat_map(|request| self.names([Some(request)]));
        let lists = [requests.collect(), imports, exports, passed_on];
        let mut arguments = vec![self.read(record)];
        arguments.extend(lists.map(|list| self.over(list, ExprKind::Array)));

        let readers = self.hidden();
        let mut steps = vec![
            self.runtime(Runtime::DeclareModule, arguments),
            self.initialize(readers, self.leaf(ExprKind::Pause)),
        ];
        for (index, variable) in (0..).zip(variables) {
            let inputs = vec![self.read(readers), self.int(index)];
            steps.push(self.initialize(variable, self.opcode(Op::GetElement, inputs)));
        }
        steps.push(self.leaf(ExprKind::Pause));
        steps
    }

    fn names<const COUNT: usize>(&self, names: [Option<Sym>; COUNT]) -> [Expr; COUNT] {
        names.map(|name| match name {
            Some(name) => self.string(self.text_of(name)),
            None => self.value(Value::UNDEFINED),
        })
    }

    /// A function that reads a top-level variable.
    fn reader(&mut self, name: Sym) -> Expr {
        let name = if name == Sym::DEFAULT_EXPORT {
            Sym::DEFAULT
        } else {
            name
        };
        self.begin_function(Signature::new(text(""), FUNCTION_IS_ARROW, Place::START));
        let value = self.name_value(Identifier::new(name, Span::new((1, 1), (1, 1))));
        let function = self.end_function(vec![Stmt::Return(Some(value))]);
        self.leaf(ExprKind::Closure(function))
    }
}
