//! PTX text to a syntax tree that borrows from it.

mod ast;
mod body;
mod declaration;
mod expression;
mod scalar;
mod tokens;

pub use ast::*;
pub use scalar::{Class, Scalar};
pub use tokens::Parser;
