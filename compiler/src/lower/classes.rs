//! Spells a class out as a sequence of steps in a scope of its own.

use super::calls::call_of;
use super::functions::{Signature, Syntax, syntax};
use super::objects::Key;
use super::scopes::Name;
use super::{Lowerer, start_of};
use crate::bindings::{BindingId, BindingKind};
use crate::source::{Landmark, Place};
use crate::tree::*;
use boa_ast::expression::Identifier;
use boa_ast::function::{
    ClassDeclaration, ClassElement, ClassElementName, ClassExpression, FormalParameterList,
    FunctionBody, FunctionExpression, PrivateName,
};
use boa_ast::property::MethodDefinitionKind;
use boa_ast::{Expression, Spanned};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

struct ClassSyntax<'a> {
    place: Place,
    name: Text,
    own_name: Option<Identifier>,
    heritage: Option<&'a Expression>,
    constructor: Option<&'a FunctionExpression>,
    elements: &'a [ClassElement],
}

/// Something that is put on each instance, or on the class once its methods are defined.
enum Member<'a> {
    /// Its closure is in the variable.
    PrivateMethod(Key, MethodDefinitionKind, BindingId),
    Field(Key, Option<&'a Expression>),
    StaticBlock(&'a FunctionBody),
}

/// The members of the instances or of the class itself, and their home object.
struct Side<'a> {
    home: BindingId,
    members: Vec<Member<'a>>,
}

fn private_name_of(element: &ClassElement) -> Option<PrivateName> {
    match element {
        ClassElement::PrivateFieldDefinition(field)
        | ClassElement::PrivateStaticFieldDefinition(field) => Some(*field.name()),
        ClassElement::MethodDefinition(method) => match method.name() {
            ClassElementName::PrivateName(name) => Some(*name),
            ClassElementName::PropertyName(_) => None,
        },
        _ => None,
    }
}

fn is_static(element: &ClassElement) -> bool {
    match element {
        ClassElement::MethodDefinition(method) => method.is_static(),
        ClassElement::FieldDefinition(_) | ClassElement::PrivateFieldDefinition(_) => false,
        _ => true,
    }
}

fn is_instance_member(element: &ClassElement) -> bool {
    let is_shared = matches!(element, ClassElement::MethodDefinition(m) if !m.is_private());
    !is_static(element) && !is_shared
}

impl Lowerer<'_> {
    pub(super) fn class_declaration(&mut self, node: &ClassDeclaration) -> Expr {
        let class = ClassSyntax {
            place: self.outline.before(Landmark::Class, start_of(&node.name())),
            name: self.text_of(node.name().sym()),
            own_name: Some(node.name()),
            heritage: node.super_ref(),
            constructor: node.constructor(),
            elements: node.elements(),
        };
        self.node(class.place, |this| this.class(class))
    }

    pub(super) fn class_expression(&mut self, node: &ClassExpression, name: Text) -> ExprKind {
        let own_name = node.name().filter(|_| node.name_scope().is_some());
        self.class(ClassSyntax {
            place: start_of(node),
            name: own_name.map_or(name, |own| self.text_of(own.sym())),
            own_name,
            heritage: node.super_ref(),
            constructor: node.constructor(),
            elements: node.elements(),
        })
    }

    fn class(&mut self, class: ClassSyntax) -> ExprKind {
        let was_strict = std::mem::replace(&mut self.state_mut().is_strict, true);
        let scope = self.open_scope();
        let own_name = class.own_name.map(|name| Name::Plain(name.sym()));
        let own_name = own_name.map(|name| self.declare(name, BindingKind::Const));
        let [parent, constructor, prototype] = [(); 3].map(|()| self.hidden());
        let field_count = class
            .elements
            .iter()
            .filter(|e| is_instance_member(e))
            .count();
        let fields = (field_count > 0).then(|| self.hidden());

        let heritage = class.heritage.map(|heritage| self.expression(heritage));
        let mut steps = vec![self.initialize(parent, heritage.unwrap_or(self.value(Value::HOLE)))];
        for name in class.elements.iter().filter_map(private_name_of) {
            steps.extend(self.declare_private_name(name));
        }
        let function = self.constructor(&class, prototype, fields);
        self.program.functions[function.0].instance_slots += field_count as u32;
        steps.push(self.initialize(constructor, self.leaf(ExprKind::Closure(function))));
        let arguments = vec![self.read(constructor), self.read(parent)];
        steps.push(self.initialize(prototype, self.runtime(Runtime::DefineClass, arguments)));

        let mut sides = [prototype, constructor].map(|home| Side {
            home,
            members: Vec::new(),
        });
        for element in class.elements {
            self.class_element(
                element,
                &mut sides[usize::from(is_static(element))],
                &mut steps,
            );
        }
        let [instance_side, static_side] = sides;
        if let Some(fields) = fields {
            let closure = self.member_initializer(instance_side, "<instance_members_initializer>");
            steps.push(self.initialize(fields, closure));
        }
        if let Some(own_name) = own_name {
            let value = self.read(constructor);
            steps.push(self.initialize(own_name, value));
        }
        if !static_side.members.is_empty() {
            let closure = self.member_initializer(static_side, "<static_initializer>");
            let receiver = Some(self.read(constructor));
            steps.push(self.leaf(call_of(Op::Call, closure, receiver, Vec::new())));
        }
        steps.push(self.read(constructor));
        self.close_scope();
        self.state_mut().is_strict = was_strict;
        ExprKind::Sequence(Some(scope), steps)
    }

    fn declare_private_name(&mut self, name: PrivateName) -> Option<Expr> {
        let key = Name::Private(name.description());
        if self.innermost().names.contains_key(&key) {
            return None;
        }
        let binding = self.declare(key, BindingKind::Hidden);
        let description = self.string(self.private_text(name.description()));
        Some(self.initialize(
            binding,
            self.runtime(Runtime::NewPrivateName, vec![description]),
        ))
    }

    fn private_key(&mut self, name: &PrivateName) -> Key {
        let binding = self.innermost().names[&Name::Private(name.description())];
        Key::Held(binding, Some(self.private_text(name.description())))
    }

    fn constructor(
        &mut self,
        class: &ClassSyntax,
        prototype: BindingId,
        fields: Option<BindingId>,
    ) -> FunctionId {
        let is_derived = class.heritage.is_some();
        let flags = FUNCTION_IS_CLASS | if is_derived { FUNCTION_IS_DERIVED } else { 0 };
        let head_end = class.heritage.map(|heritage| heritage.span().end().into());
        let signature = Signature {
            source: (self.outline).class_text(class.place, head_end.unwrap_or(class.place)),
            home: Some(prototype),
            fields,
            ..Signature::new(class.name.clone(), flags, class.place)
        };
        if let Some(written) = class.constructor {
            return self.lower_function(signature, syntax!(written));
        }
        self.begin_function(signature);
        if !is_derived {
            self.function().prologue = self.define_fields();
            return self.end_function(Vec::new());
        }
        // The arguments are passed on without being iterated.
        let list = self.hidden();
        self.function().rest = Some(self.initialization(list));
        let call = self.node(class.place, |this| {
            this.super_call(class.place, |this| {
                let list = this.read(list);
                this.parent_call(class.place, vec![list], Op::ConstructList)
            })
        });
        self.end_function(vec![Stmt::Return(Some(call))])
    }

    fn class_element<'a>(
        &mut self,
        element: &'a ClassElement,
        side: &mut Side<'a>,
        steps: &mut Vec<Expr>,
    ) {
        let member = match element {
            ClassElement::MethodDefinition(method) => {
                let key = match method.name() {
                    ClassElementName::PropertyName(name) => self.key(name, steps, Self::hidden),
                    ClassElementName::PrivateName(name) => self.private_key(name),
                };
                let closure = self.method(&key, method.kind(), syntax!(method), side.home);
                if !method.is_private() {
                    let home = self.read(side.home);
                    return steps.push(self.define_method(
                        home,
                        &key,
                        closure,
                        method.kind(),
                        false,
                    ));
                }
                let holder = self.hidden();
                steps.push(self.initialize(holder, closure));
                Member::PrivateMethod(key, method.kind(), holder)
            }
            ClassElement::FieldDefinition(field) | ClassElement::StaticFieldDefinition(field) => {
                Member::Field(
                    self.key(field.name(), steps, Self::hidden),
                    field.initializer(),
                )
            }
            ClassElement::PrivateFieldDefinition(field)
            | ClassElement::PrivateStaticFieldDefinition(field) => {
                Member::Field(self.private_key(field.name()), field.initializer())
            }
            ClassElement::StaticBlock(block) => Member::StaticBlock(block.statements()),
        };
        side.members.push(member);
    }

    /// A method that puts the side's members on its receiver.
    fn member_initializer(&mut self, mut side: Side, name: &str) -> Expr {
        let place = self.cursor;
        self.begin_function(Signature {
            home: Some(side.home),
            ..Signature::new(text(name), 0, place)
        });
        self.state_mut().forbids_arguments = true;
        (side.members).sort_by_key(|member| !matches!(member, Member::PrivateMethod(..)));
        let members = side.members.iter();
        let body = members.map(|member| Stmt::Expr(self.add_member(member, place)));
        let body = body.collect();
        let function = self.end_function(body);
        self.leaf(ExprKind::Closure(function))
    }

    fn add_member(&mut self, member: &Member, place: Place) -> Expr {
        match member {
            Member::PrivateMethod(key, kind, holder) => {
                let (this, closure) = (self.this(place), self.read(*holder));
                self.define_method(this, key, closure, *kind, false)
            }
            Member::Field(key, value) => {
                let this = self.this(place);
                let value = value.map(|value| self.property_value(value, key));
                self.define(this, key, value.unwrap_or(self.value(Value::UNDEFINED)))
            }
            Member::StaticBlock(body) => {
                let syntax = Syntax {
                    parameters: &FormalParameterList::default(),
                    body,
                    span: None,
                };
                let signature = Signature::new(text(""), FUNCTION_IS_ARROW, start_of(*body));
                let block = ExprKind::Closure(self.lower_function(signature, syntax));
                self.leaf(call_of(Op::Call, self.leaf(block), None, Vec::new()))
            }
        }
    }
}
