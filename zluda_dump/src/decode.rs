//! Turns C's values into those of a trace, by the table of members in `cuda_types`.

use crate::memory;
use cuda_types::*;
use std::slice;
use zluda_trace::Value;

/// How far a call's pointers can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Vouched,
    /// The call failed, so a pointer may be bad, and outputs mean nothing.
    InputsIfReadable,
}

pub trait Argument {
    fn value(&self) -> Value;

    /// # Safety
    /// With [`Access::Vouched`], a pointer is null or valid.
    unsafe fn pointee(&self, _: Access) -> Option<Value> {
        None
    }
}

/// Plain data of C's, for which any bytes are valid.
trait Data: Argument + Sized {
    /// A pointer to it is a handle, or has no type, and is never followed.
    const IS_OPAQUE: bool = false;
    const IS_CHARACTER: bool = false;
}

macro_rules! numbers {
    ($($variant:ident: $($type:ty)*;)*) => {$($(
        impl Data for $type {}
        impl Argument for $type {
            fn value(&self) -> Value {
                Value::$variant(*self as _)
            }
        }
    )*)*};
}

numbers! {
    Unsigned: u8 u16 u32 usize;
    Signed: i32 i64;
    Float: f32;
}

impl Data for u64 {}
impl Argument for u64 {
    /// Device pointers share this type with flags and counts, which are seldom so large.
    fn value(&self) -> Value {
        match u32::try_from(*self) {
            Ok(_) => Value::Unsigned(*self),
            Err(_) => Value::Address(*self),
        }
    }
}

impl Data for i8 {
    const IS_CHARACTER: bool = true;
}
impl Argument for i8 {
    fn value(&self) -> Value {
        Value::Signed((*self).into())
    }
}

impl Data for c_void {
    const IS_OPAQUE: bool = true;
}
impl Argument for c_void {
    fn value(&self) -> Value {
        Value::Fields(Vec::new())
    }
}

impl<T: Data, const LENGTH: usize> Argument for [T; LENGTH] {
    fn value(&self) -> Value {
        match size_of::<T>() {
            1 => bytes_of(self),
            _ => Value::List(self.iter().map(T::value).collect()),
        }
    }
}

impl<T: Data> Data for *const T {}
impl<T: Data> Argument for *const T {
    fn value(&self) -> Value {
        let text = T::IS_CHARACTER.then(|| memory::text(self.addr())).flatten();
        text.map_or(Value::Address(self.addr() as u64), Value::Text)
    }

    unsafe fn pointee(&self, access: Access) -> Option<Value> {
        if T::IS_OPAQUE || T::IS_CHARACTER || self.is_null() {
            return None;
        }
        // SAFETY: by the caller's promise, and by `Data`'s.
        let pointee = unsafe {
            match access {
                Access::Vouched => self.read_unaligned(),
                Access::InputsIfReadable => memory::value(*self)?,
            }
        };
        Some(pointee.value())
    }
}

impl<T: Data> Data for *mut T {}
impl<T: Data> Argument for *mut T {
    fn value(&self) -> Value {
        Value::Address(self.addr() as u64)
    }

    unsafe fn pointee(&self, access: Access) -> Option<Value> {
        match access {
            Access::InputsIfReadable => None,
            Access::Vouched if T::IS_CHARACTER => memory::text(self.addr()).map(Value::Text),
            // SAFETY: by the caller's promise.
            Access::Vouched => unsafe { self.cast_const().pointee(access) },
        }
    }
}

/// Callbacks, which may be null. Any address is as good as another to us.
impl<F> Data for Option<F> {
    const IS_OPAQUE: bool = true;
}
impl<F> Argument for Option<F> {
    fn value(&self) -> Value {
        const { assert!(size_of::<Self>() == size_of::<u64>()) };
        // SAFETY: an optional function is an address.
        Value::Address(unsafe { std::mem::transmute_copy(self) })
    }
}

fn bytes_of<T>(value: &T) -> Value {
    // SAFETY: the value came from C, so that all of its bytes exist.
    let bytes = unsafe { slice::from_raw_parts((&raw const *value).cast(), size_of::<T>()) };
    Value::Bytes(bytes.to_vec())
}

macro_rules! decoder {
    (enum $type:ident $($name:ident)*) => {
        impl Data for $type {}
        impl Argument for $type {
            fn value(&self) -> Value {
                #[allow(unreachable_patterns, reason = "some enumerators are aliases")]
                Value::Name(match *self {
                    $(Self::$name => stringify!($name).into(),)*
                    Self(number) => return number.value(),
                })
            }
        }
    };
    (struct $type:ident $($field:ident)*) => {
        impl Data for $type {
            const IS_OPAQUE: bool = stringify!($($field)*).is_empty();
        }
        impl Argument for $type {
            fn value(&self) -> Value {
                Value::Fields(vec![$((stringify!($field).into(), self.$field.value())),*])
            }
        }
    };
    (union $type:ident) => {
        impl Data for $type {}
        impl Argument for $type {
            fn value(&self) -> Value {
                bytes_of(self)
            }
        }
    };
}

macro_rules! decoders {
    ($($kind:tt $type:ident [$($member:ident)*];)*) => { $(decoder!($kind $type $($member)*);)* };
}

cuda_types::members!(decoders);
