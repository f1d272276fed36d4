//! How WGSL types break down into scalars.

use naga::{ArraySize, Module, Scalar, TypeInner};

use super::variant_name;
use crate::error::{Result, unsupported};

/// One scalar of a value, and its byte offset when the value is in memory.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub ty: Scalar,
    pub offset: u32,
}

pub(super) fn supported(ty: Scalar) -> Result<Scalar> {
    if ty.width == 2 {
        unsupported("16-bit types")
    } else {
        Ok(ty)
    }
}

pub(super) fn leaves(module: &Module, ty: &TypeInner) -> Result<Vec<Leaf>> {
    let mut leaves = Vec::new();
    collect(module, ty, 0, &mut leaves)?;
    Ok(leaves)
}

fn collect(module: &Module, ty: &TypeInner, offset: u32, leaves: &mut Vec<Leaf>) -> Result<()> {
    match *ty {
        TypeInner::Scalar(ty) | TypeInner::Atomic(ty) => {
            leaves.push(Leaf {
                ty: supported(ty)?,
                offset,
            });
        }
        TypeInner::Vector { .. } | TypeInner::Array { .. } => {
            let elements = Elements::of(module, ty)?;
            let Some(count) = elements.count else {
                return unsupported("an array of unknown length as a value");
            };
            for index in 0..count {
                collect(
                    module,
                    &elements.ty,
                    offset + index * elements.stride,
                    leaves,
                )?;
            }
        }
        TypeInner::Struct { ref members, .. } => {
            for member in members {
                collect(
                    module,
                    &module.types[member.ty].inner,
                    offset + member.offset,
                    leaves,
                )?;
            }
        }
        _ => return unsupported(format!("{} types", variant_name(ty))),
    }
    Ok(())
}

/// The elements of an array or vector.
pub(super) struct Elements {
    pub ty: TypeInner,
    pub stride: u32,
    pub count: Option<u32>,
}

impl Elements {
    pub fn of(module: &Module, ty: &TypeInner) -> Result<Elements> {
        match *ty {
            TypeInner::Vector { size, scalar } => Ok(Elements {
                ty: TypeInner::Scalar(scalar),
                stride: scalar.width.into(),
                count: Some(size.into()),
            }),
            TypeInner::Array { base, size, stride } => Ok(Elements {
                ty: module.types[base].inner.clone(),
                stride,
                count: match size {
                    ArraySize::Constant(count) => Some(count.get()),
                    _ => None,
                },
            }),
            _ => unsupported(format!("{} types", variant_name(ty))),
        }
    }
}

/// Where a member or element lies in its parent.
pub(super) struct Part {
    pub first_leaf: usize,
    pub leaf_count: usize,
    pub offset: i64,
}

impl Part {
    pub fn of(module: &Module, parent: &TypeInner, index: u32) -> Result<Part> {
        let index = index as usize;
        if let TypeInner::Struct { members, .. } = parent {
            let count =
                |member: &naga::StructMember| leaf_count(module, &module.types[member.ty].inner);
            return Ok(Part {
                first_leaf: members[..index].iter().map(count).sum(),
                leaf_count: count(&members[index]),
                offset: members[index].offset.into(),
            });
        }
        let elements = Elements::of(module, parent)?;
        let leaf_count = leaf_count(module, &elements.ty);
        Ok(Part {
            first_leaf: index * leaf_count,
            leaf_count,
            offset: index as i64 * i64::from(elements.stride),
        })
    }
}

fn leaf_count(module: &Module, ty: &TypeInner) -> usize {
    let count_of = |ty| leaf_count(module, &module.types[ty].inner);
    match *ty {
        TypeInner::Vector { size, .. } => size as usize,
        TypeInner::Array {
            base,
            size: ArraySize::Constant(n),
            ..
        } => n.get() as usize * count_of(base),
        TypeInner::Struct { ref members, .. } => members.iter().map(|m| count_of(m.ty)).sum(),
        _ => 1,
    }
}

pub(super) fn contains_array(module: &Module, ty: &TypeInner) -> bool {
    match ty {
        TypeInner::Array { .. } => true,
        TypeInner::Struct { members, .. } => members
            .iter()
            .any(|member| contains_array(module, &module.types[member.ty].inner)),
        _ => false,
    }
}

/// The type that a pointer of type `pointer` points to.
pub(super) fn pointee(module: &Module, pointer: &TypeInner) -> TypeInner {
    match *pointer {
        TypeInner::Pointer { base, .. } => module.types[base].inner.clone(),
        TypeInner::ValuePointer {
            size: Some(size),
            scalar,
            ..
        } => TypeInner::Vector { size, scalar },
        TypeInner::ValuePointer {
            size: None, scalar, ..
        } => TypeInner::Scalar(scalar),
        _ => unreachable!("naga checked that this is a pointer"),
    }
}
