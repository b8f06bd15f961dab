//! The exported functions, and the table that `cuGetProcAddress` searches.

use crate::call::{Call, Function, Parameter, Role, trace};
use cuda_types::*;
use zluda_loader::Symbol;

pub struct Variant {
    pub name: &'static str,
    pub version: c_int,
    pub is_per_thread: bool,
    pub symbol: Symbol,
    pub address: *const (),
}

// SAFETY: the address is a function's.
unsafe impl Sync for Variant {}

macro_rules! variant {
    ($name:ident $version:literal $symbol:ident $is_per_thread:literal) => {
        Variant {
            name: stringify!($name),
            version: $version,
            is_per_thread: $is_per_thread,
            symbol: Symbol::$symbol,
            address: $symbol as _,
        }
    };
}

/// A per-thread twin shares the hook of its plain variant.
macro_rules! exports {
    ($name:ident $symbol:ident $($twin:ident)? ; $params:tt) => {
        exports!(@one $name $symbol $symbol false $params);
        $(exports!(@one $name $twin $symbol true $params);)?
    };
    (
        @one $name:ident $symbol:ident $hook:ident $is_per_thread:literal
        ($($param:ident: $type:ty),*)
    ) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $symbol($($param: $type),*) -> CUresult {
            static FUNCTION: Function = Function {
                symbol: Symbol::$symbol,
                is_per_thread: $is_per_thread,
                role: Role::of(stringify!($name)),
                parameters: &[$(Parameter::named(stringify!($param))),*],
            };
            // The inner import wins wherever `hooks` has the name.
            #[allow(unused_imports)]
            use no_hooks::*;
            {
                #[allow(unused_imports)]
                use crate::hooks::*;
                // SAFETY: the program follows CUDA's manual.
                unsafe {
                    trace(
                        &FUNCTION,
                        &[$(&$param),*],
                        &|driver| driver.$symbol($($param),*),
                        &|call| $hook(call, $($param),*),
                    )
                }
            }
        }
    };
}

macro_rules! entry_points {
    ($(
        $name:ident $version:literal $symbol:ident $([$twin_version:literal $twin:ident])?
        ($($params:tt)*);
    )*) => {
        #[allow(non_snake_case, unused, clippy::too_many_arguments)]
        mod no_hooks {
            use super::*;
            $(pub fn $symbol(call: &Call, $($params)*) {})*
        }

        $(exports!($name $symbol $($twin)? ; ($($params)*));)*

        /// Sorted by name.
        pub static VARIANTS: &[Variant] = &[$(
            variant!($name $version $symbol false),
            $(variant!($name $twin_version $twin true),)?
        )*];
    };
}

cuda_types::functions!(entry_points);
