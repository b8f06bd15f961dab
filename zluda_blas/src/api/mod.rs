//! The functions of `cublas_api.h`.

mod gemm;
mod handle;
mod level1;
mod matrices;
mod transfers;

pub use gemm::Compute;
pub use handle::Handle;
