//! A symbol and a method for each row of the table of functions.

#![allow(nonstandard_style, clippy::too_many_arguments)]

use crate::{Driver, Failure, Result};
use cuda_types::*;

macro_rules! methods {
    ($($symbol:ident)+ ; $params:tt) => { $(methods!($symbol $params);)+ };
    ($symbol:ident ($($param:ident: $type:ty),*)) => {
        /// # Safety
        /// The arguments are as CUDA's manual asks.
        #[inline]
        pub unsafe fn $symbol(&self, $($param: $type),*) -> Result {
            type Function = Option<unsafe extern "C" fn($($type),*) -> CUresult>;
            let symbol = Symbol::$symbol;
            // SAFETY: the type is the header's, and the caller vouches for the arguments.
            let code = unsafe {
                match std::mem::transmute::<usize, Function>(self.addresses[symbol as usize]) {
                    Some(function) => function($($param),*),
                    None => CUresult::NOT_FOUND,
                }
            };
            match code {
                CUresult::SUCCESS => Ok(()),
                code => Err(Failure { symbol, code }),
            }
        }
    };
}

macro_rules! table {
    ($(
        $name:ident $version:literal $symbol:ident $([$twin_version:literal $twin:ident])?
        ($($params:tt)*);
    )*) => {
        /// Something that a driver exports.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Symbol { $($symbol, $($twin,)?)* }

        impl Symbol {
            pub const ALL: &[Self] = &[$(Self::$symbol, $(Self::$twin,)?)*];

            pub fn name(self) -> &'static str {
                static NAMES: &[&str] = &[$(stringify!($symbol), $(stringify!($twin),)?)*];
                NAMES[self as usize]
            }
        }

        impl Driver { $(methods!($symbol $($twin)? ; ($($params)*));)* }
    };
}

cuda_types::functions!(table);
