//! PTX's fundamental types.

use crate::ir::Type;
use strum::EnumString;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    Pred,
    B8,
    B16,
    B32,
    B64,
    B128,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    F16,
    F16x2,
    Bf16,
    Bf16x2,
    Tf32,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Pred,
    Bits,
    Unsigned,
    Signed,
    /// Floats that the IR has no type for, and holds as bits.
    SmallFloat,
    Float,
}

impl Scalar {
    pub fn bits(self) -> u32 {
        use Scalar::*;
        match self {
            Pred => 1,
            B8 | U8 | S8 => 8,
            B16 | U16 | S16 | F16 | Bf16 => 16,
            B32 | U32 | S32 | F16x2 | Bf16x2 | Tf32 | F32 => 32,
            B64 | U64 | S64 | F64 => 64,
            B128 => 128,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn class(self) -> Class {
        use Scalar::*;
        match self {
            Pred => Class::Pred,
            B8 | B16 | B32 | B64 | B128 => Class::Bits,
            U8 | U16 | U32 | U64 => Class::Unsigned,
            S8 | S16 | S32 | S64 => Class::Signed,
            F16 | F16x2 | Bf16 | Bf16x2 | Tf32 => Class::SmallFloat,
            F32 | F64 => Class::Float,
        }
    }

    pub fn is_signed(self) -> bool {
        self.class() == Class::Signed
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class(), Class::Bits | Class::Unsigned | Class::Signed)
    }

    /// The IR type that holds it.
    pub fn ir(self) -> Type {
        match self {
            Scalar::Pred => Type::Pred,
            Scalar::F32 => Type::F32,
            Scalar::F64 => Type::F64,
            _ if self.bits() > 32 => Type::I64,
            _ => Type::I32,
        }
    }

    /// The integer type of that many bits.
    pub fn integer(bits: u32, signed: bool) -> Option<Scalar> {
        use Scalar::*;
        let types = if signed {
            [S8, S16, S32, S64]
        } else {
            [U8, U16, U32, U64]
        };
        types.into_iter().find(|ty| ty.bits() == bits)
    }
}
