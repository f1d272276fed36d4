//! Writes a module's types, variables and functions. Constants are written where they are used.

use crate::expressions::Body;
use crate::shared_buffer::{Merged, SharedBuffer};
use crate::value::Value;
use crate::wide::is_wide;
use crate::{Error, ROUTINES, Result};
use naga::common::wgsl::{TryToWgsl, address_space_str};
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    ArraySize, Binding, Expression, Function, GlobalVariable, Handle, Literal, Module, Scalar,
    Type, TypeInner,
};
use std::fmt::{Debug, Write};

/// What all of a module's functions share.
pub struct Globals<'a> {
    pub module: &'a Module,
    pub merged: Option<Merged>,
}

pub fn name_of(name: &Option<String>) -> &str {
    name.as_deref().unwrap_or_default()
}

pub fn spelling(item: impl TryToWgsl + Debug + Copy) -> Result<&'static str> {
    item.try_to_wgsl().ok_or_else(|| Error::unsupported(item))
}

pub fn scalar_name(scalar: Scalar) -> Result<&'static str> {
    match is_wide(scalar) {
        true => Ok("vec2u"),
        false => spelling(scalar),
    }
}

pub fn literal(literal: Literal) -> Result<Value> {
    Ok(match literal {
        Literal::U32(bits) => Value::unsigned(bits),
        Literal::U64(bits) => Value::wide(bits),
        Literal::I64(bits) => Value::wide(bits.cast_unsigned()),
        // The least `i32` has no literal.
        Literal::I32(number) => Value::constant(format!("i32({number})")),
        Literal::F32(number) => Value::constant(format!("f32({number:?})")),
        Literal::Bool(flag) => Value::constant(flag.to_string()),
        _ => return Err(Error::unsupported(literal)),
    })
}

pub fn listed(values: &[Value]) -> String {
    let texts: Vec<_> = values.iter().map(Value::to_string).collect();
    texts.join(", ")
}

pub fn write_module(module: &Module, info: &ModuleInfo, shared: SharedBuffer) -> Result<String> {
    let merged = Merged::find(module, shared);
    let globals = Globals { module, merged };
    let mut text = ROUTINES.to_owned();
    globals.write_structures(&mut text)?;
    for (handle, _) in module.global_variables.iter() {
        globals.write_variable(&mut text, handle)?;
    }
    for (handle, function) in module.functions.iter() {
        globals.write_function(&mut text, name_of(&function.name), function, &info[handle])?;
    }
    let entry = &module.entry_points[0];
    let [x, y, z] = entry.workgroup_size;
    let _ = writeln!(text, "@compute @workgroup_size({x}, {y}, {z})");
    let info = info.get_entry_point(0);
    globals.write_function(&mut text, &entry.name, &entry.function, info)?;
    Ok(text)
}

impl Globals<'_> {
    pub fn type_name(&self, ty: Handle<Type>) -> Result<String> {
        let Type { name, inner } = &self.module.types[ty];
        Ok(match *inner {
            TypeInner::Scalar(scalar) => scalar_name(scalar)?.to_owned(),
            TypeInner::Vector { size, scalar } if !is_wide(scalar) => {
                format!("vec{}<{}>", size as u8, spelling(scalar)?)
            }
            TypeInner::Atomic(scalar) if !is_wide(scalar) => {
                format!("atomic<{}>", spelling(scalar)?)
            }
            TypeInner::Pointer { base, space } => {
                let space = address_space_str(space).0.unwrap_or_default();
                format!("ptr<{space}, {}>", self.type_name(base)?)
            }
            TypeInner::Array { base, size, .. } => match size {
                ArraySize::Constant(size) => format!("array<{}, {size}>", self.type_name(base)?),
                _ => format!("array<{}>", self.type_name(base)?),
            },
            TypeInner::Struct { .. } => name_of(name).to_owned(),
            _ => return Err(Error::unsupported(inner)),
        })
    }

    pub fn zero(&self, ty: Handle<Type>) -> Result<Value> {
        Ok(Value::constant(format!("{}()", self.type_name(ty)?)))
    }

    pub fn compose(&self, ty: Handle<Type>, parts: &[Value]) -> Result<Value> {
        let text = format!("{}({})", self.type_name(ty)?, listed(parts));
        Ok(Value::of(text, parts))
    }

    /// naga has already evaluated it.
    pub fn constant(&self, handle: Handle<Expression>) -> Result<Value> {
        match &self.module.global_expressions[handle] {
            Expression::Literal(value) => literal(*value),
            Expression::Constant(named) => self.constant(self.module.constants[*named].init),
            Expression::ZeroValue(ty) => self.zero(*ty),
            Expression::Compose { ty, components } => {
                let parts = components.iter().map(|&it| self.constant(it));
                self.compose(*ty, &parts.collect::<Result<Vec<_>>>()?)
            }
            other => Err(Error::unsupported(other)),
        }
    }

    fn write_structures(&self, text: &mut String) -> Result<()> {
        let predeclared = &self.module.special_types.predeclared_types;
        for (handle, ty) in self.module.types.iter() {
            if let TypeInner::Struct { members, .. } = &ty.inner
                && predeclared.values().all(|&it| it != handle)
            {
                let _ = writeln!(text, "struct {} {{", name_of(&ty.name));
                for member in members {
                    let ty = self.type_name(member.ty)?;
                    let _ = writeln!(text, "{}: {ty},", name_of(&member.name));
                }
                *text += "}\n";
            }
        }
        Ok(())
    }

    fn write_variable(&self, text: &mut String, handle: Handle<GlobalVariable>) -> Result<()> {
        let variable = &self.module.global_variables[handle];
        let name = name_of(&variable.name);
        let ty = match self.merged {
            Some(merged) if merged.words == Some(handle) => return Ok(()),
            Some(merged) if merged.halves == handle => {
                *text += &merged.accessors(name);
                format!("array<{}>", merged.element_type())
            }
            _ => self.type_name(variable.ty)?,
        };
        if let Some(place) = variable.binding {
            let _ = write!(text, "@group({}) @binding({}) ", place.group, place.binding);
        }
        let (space, access) = address_space_str(variable.space);
        let space: Vec<_> = space.into_iter().chain(access).collect();
        let _ = write!(text, "var<{}> {name}: {ty}", space.join(", "));
        if let Some(value) = variable.init {
            let _ = write!(text, " = {}", self.constant(value)?);
        }
        *text += ";\n";
        Ok(())
    }

    fn write_function(
        &self,
        text: &mut String,
        name: &str,
        function: &Function,
        info: &FunctionInfo,
    ) -> Result<()> {
        let mut parameters = Vec::new();
        for (index, argument) in function.arguments.iter().enumerate() {
            let attribute = match argument.binding {
                Some(Binding::BuiltIn(input)) => format!("@builtin({}) ", spelling(input)?),
                _ => String::new(),
            };
            let ty = self.type_name(argument.ty)?;
            parameters.push(format!("{attribute}_a{index}: {ty}"));
        }
        let _ = write!(text, "fn {name}({})", parameters.join(", "));
        if let Some(result) = &function.result {
            let _ = write!(text, " -> {}", self.type_name(result.ty)?);
        }
        *text += " {\n";
        let mut body = Body::new(self, function, info);
        for (handle, local) in function.local_variables.iter() {
            let ty = self.type_name(local.ty)?;
            let _ = write!(text, "var _v{}: {ty}", handle.index());
            if let Some(value) = local.init {
                let _ = write!(text, " = {}", body.value(value)?);
            }
            *text += ";\n";
        }
        *text += &body.block(&function.body)?.text;
        *text += "}\n";
        Ok(())
    }
}
