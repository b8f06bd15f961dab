//! The text form, one statement to a line. `#` starts a comment, and each callee follows in
//! `callee {` and `}`.
//!
//! ```
//! let function: zluda_ptx::ir::Function = "
//!     memory param=8 local=0 shared=0
//!     out:i64 = load.param.8.readonly 0:i32
//!     tid:i32 = thread_id.x
//!     total:f32 = loop i:i32 = 0:i32, sum:f32 = 0.0:f32 {
//!         more:f32 = f_add sum, 1.5:f32
//!         j:i32 = add i, 1:i32
//!         again:pred = lt_u j, tid
//!         repeat again, j, more
//!         yield more
//!     }
//!     first:pred = eq tid, 0:i32
//!     unused:i32 = if first {
//!         store.global.4 out, total
//!         yield 0xff:i32
//!     } else {
//!         yield undefined:i32
//!     }
//! ".parse().unwrap();
//! assert_eq!(function.body.len(), 5);
//! ```

mod op_names;
mod parse;
mod print;
