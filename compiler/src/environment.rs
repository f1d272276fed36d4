//! What `eval` code must know about the place that it runs in.
//!
//! It travels as a string constant in the calling code, so nothing is kept between compilations.

use crate::bindings::{BindingId, BindingKind, ScopeId, Shared};
use crate::tree::{Program, Text};
use serde::{Deserialize, Serialize};

/// How `eval` code finds a variable.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Role {
    Plain(Vec<u16>),
    Private(Vec<u16>),
    This,
    NewTarget,
    Callee,
    /// An object whose properties are variables.
    Object,
    Home,
    Fields,
}

/// What a scope does with the `var`s of sloppy `eval` code inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum VarPolicy {
    /// They go further out. Past the last scope they are global.
    PassOn,
    Hold,
    /// They lie just outside these parameters, and may not repeat their names.
    HoldApart,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Rules {
    pub is_strict: bool,
    pub allows_super_call: bool,
    /// True in the initialiser of a class's field.
    pub forbids_arguments: bool,
}

/// A call of `eval`, before its variables have their places.
#[derive(Clone, Debug)]
pub struct Site {
    pub rules: Rules,
    /// Outermost first.
    pub scopes: Vec<SiteScope>,
}

#[derive(Clone, Debug)]
pub struct SiteScope {
    pub id: ScopeId,
    pub vars: VarPolicy,
    pub variables: Vec<(Role, BindingId)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Environment {
    pub rules: Rules,
    /// Outermost first.
    pub scopes: Vec<OuterScope>,
}

#[derive(Serialize, Deserialize)]
pub struct OuterScope {
    pub block_length: u32,
    pub vars: VarPolicy,
    /// Each with its word in the block.
    pub variables: Vec<(Role, BindingKind, u32)>,
}

impl Site {
    pub fn encode(&self, program: &Program) -> Text {
        let place = |(role, id): &(Role, BindingId)| match program.binding(*id).shared {
            Some(Shared::Word(word)) => (role.clone(), program.binding(*id).kind, word),
            _ => unreachable!("what `eval` can see is in blocks"),
        };
        let scopes = self.scopes.iter().map(|scope| OuterScope {
            block_length: program.scopes[scope.id.0].block_length,
            vars: scope.vars,
            variables: scope.variables.iter().map(place).collect(),
        });
        let environment = Environment {
            rules: self.rules,
            scopes: scopes.collect(),
        };
        let bytes = postcard::to_allocvec(&environment).expect("it is plain data");
        bytes.into_iter().map(u16::from).collect()
    }
}

impl Environment {
    /// The empty text stands for the global scope, with no variables of its own.
    pub fn decode(text: &[u16]) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::default());
        }
        let bytes: Vec<u8> = text.iter().map(|&unit| unit as u8).collect();
        postcard::from_bytes(&bytes).ok()
    }
}
