//! The forms of GEMM.

use super::handle::{Handle, Settings};
use crate::{
    abi::Pointer,
    error::*,
    matrix::{Type::*, *},
    product::Product,
};

/// The precision that a call asks for. We never use less than that of singles.
#[derive(Clone, Copy)]
pub enum Compute {
    Half,
    Single,
    Double,
    Integer,
}

// The small codes are data types, which C programs from before CUDA 11 pass here.
enumeration!(Compute, Error::Unsupported("this compute type");
    2 | 64 | 65 => Compute::Half, 0 | 4 | 68 | 69 | 74 | 75 | 77 | 78 => Compute::Single,
    1 | 5 | 70 | 71 | 79 => Compute::Double, 10 | 72 | 73 => Compute::Integer);

impl Compute {
    fn of(ty: Type) -> Compute {
        match ty.real() {
            F16 => Compute::Half,
            F64 => Compute::Double,
            _ => Compute::Single,
        }
    }

    /// The type of `alpha` and `beta`, for these types of the factors and the result.
    pub fn scale_type(self, [a, b, c]: [Type; 3]) -> Result<Type> {
        let scale = match (self, a, c) {
            _ if a != b => None,
            (Compute::Half, F16, F16) | (Compute::Integer, I8, I32) => Some(c),
            (Compute::Single, F16 | BF16 | F32 | I8, F32)
            | (Compute::Single, F16, F16)
            | (Compute::Single, BF16, BF16) => Some(F32),
            (Compute::Single, C32, C32)
            | (Compute::Double, F64, F64)
            | (Compute::Double, C64, C64) => Some(c),
            _ => None,
        };
        scale.ok_or(Error::Unsupported("this combination of types"))
    }
}

/// A matrix's address, type and leading dimension.
type Stored = (u64, Type, i64);

#[derive(Clone, Copy)]
pub enum Batches {
    Strided(i64, [i64; 3]),
    Listed(i64),
}

impl Batches {
    pub const ONE: Batches = Batches::Strided(1, [0; 3]);

    pub fn apply(self, matrices: [Matrix; 3]) -> (i64, [Matrix; 3]) {
        match self {
            Batches::Strided(count, strides) => (
                count,
                [0, 1, 2].map(|index| matrices[index].strided(strides[index])),
            ),
            Batches::Listed(count) => (count, matrices.map(Matrix::listed)),
        }
    }
}

/// `c = alpha * a * b + beta * c`
pub fn multiply(
    handle: Settings,
    sizes: [i64; 3],
    scale: Type,
    [alpha, beta]: [Pointer; 2],
    matrices: [Matrix; 3],
    batches: Batches,
) -> Result {
    let (batches, [a, b, c]) = batches.apply(matrices);
    if batches >= 0 && [sizes[0], sizes[1], batches].contains(&0) {
        return Ok(());
    }
    let outcome = Outcome::scaled(
        handle.scalar(alpha, scale)?,
        handle.scalar(beta, scale)?,
        c,
        c,
    );
    Product {
        factors: [a, b],
        sizes,
        batches,
        sum: scale.widened(),
        outcome,
    }
    .run(&handle.queue()?)
}

fn gemm(
    handle: Settings,
    operations: [Operation; 2],
    [m, n, k]: [i64; 3],
    scalars: [Pointer; 2],
    [a, b, c]: [Stored; 3],
    compute: Compute,
    batches: Batches,
) -> Result {
    let matrix = |(address, ty, leading), operation, sizes| {
        Matrix::stored(ty, address, leading, operation, sizes)
    };
    let matrices = [
        matrix(a, operations[0], [m, k])?,
        matrix(b, operations[1], [k, n])?,
        matrix(c, Operation::Plain, [m, n])?,
    ];
    let scale = compute.scale_type(matrices.map(|it| it.ty))?;
    multiply(handle, [m, n, k], scale, scalars, matrices, batches)
}

exports! { sized
    cublasHgemm = F16, cublasSgemm_v2 = F32, cublasDgemm_v2 = F64, cublasCgemm_v2 = C32, cublasZgemm_v2 = C64,
    cublasCgemm3m = C32, cublasZgemm3m = C64;
    (handle: Handle, ta: Operation, tb: Operation, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, lda: Int, b: u64, ldb: Int,
     beta: Pointer, c: u64, ldc: Int) {
        gemm(handle, [ta, tb], [m, n, k], [alpha, beta], [(a, T, lda), (b, T, ldb), (c, T, ldc)], Compute::of(T), Batches::ONE)
    }

    cublasHgemmBatched = F16, cublasSgemmBatched = F32, cublasDgemmBatched = F64, cublasCgemmBatched = C32,
    cublasZgemmBatched = C64, cublasCgemm3mBatched = C32;
    (handle: Handle, ta: Operation, tb: Operation, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, lda: Int, b: u64, ldb: Int,
     beta: Pointer, c: u64, ldc: Int, count: Int) {
        let batches = Batches::Listed(count);
        gemm(handle, [ta, tb], [m, n, k], [alpha, beta], [(a, T, lda), (b, T, ldb), (c, T, ldc)], Compute::of(T), batches)
    }

    cublasHgemmStridedBatched = F16, cublasSgemmStridedBatched = F32, cublasDgemmStridedBatched = F64,
    cublasCgemmStridedBatched = C32, cublasZgemmStridedBatched = C64, cublasCgemm3mStridedBatched = C32;
    (handle: Handle, ta: Operation, tb: Operation, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, lda: Int, sa: i64,
     b: u64, ldb: Int, sb: i64, beta: Pointer, c: u64, ldc: Int, sc: i64, count: Int) {
        let batches = Batches::Strided(count, [sa, sb, sc]);
        gemm(handle, [ta, tb], [m, n, k], [alpha, beta], [(a, T, lda), (b, T, ldb), (c, T, ldc)], Compute::of(T), batches)
    }

    cublasSgemmEx = F32, cublasCgemmEx = C32, cublasCgemm3mEx = C32;
    (handle: Handle, ta: Operation, tb: Operation, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, at: Type, lda: Int,
     b: u64, bt: Type, ldb: Int, beta: Pointer, c: u64, ct: Type, ldc: Int) {
        support(ct.widened() == T, "this combination of types")?;
        gemm(handle, [ta, tb], [m, n, k], [alpha, beta], [(a, at, lda), (b, bt, ldb), (c, ct, ldc)], Compute::Single, Batches::ONE)
    }

    cublasGemmEx;
    (handle: Handle, ta: Operation, tb: Operation, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, at: Type, lda: Int,
     b: u64, bt: Type, ldb: Int, beta: Pointer, c: u64, ct: Type, ldc: Int, compute: Compute, _algorithm: i32) {
        gemm(handle, [ta, tb], [m, n, k], [alpha, beta], [(a, at, lda), (b, bt, ldb), (c, ct, ldc)], compute, Batches::ONE)
    }

    cublasGemmBatchedEx;
    (handle: Handle, ta: Operation, tb: Operation, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, at: Type, lda: Int,
     b: u64, bt: Type, ldb: Int, beta: Pointer, c: u64, ct: Type, ldc: Int, count: Int, compute: Compute, _algorithm: i32) {
        let batches = Batches::Listed(count);
        gemm(handle, [ta, tb], [m, n, k], [alpha, beta], [(a, at, lda), (b, bt, ldb), (c, ct, ldc)], compute, batches)
    }

    cublasGemmStridedBatchedEx;
    (handle: Handle, ta: Operation, tb: Operation, m: Int, n: Int, k: Int, alpha: Pointer, a: u64, at: Type, lda: Int, sa: i64,
     b: u64, bt: Type, ldb: Int, sb: i64, beta: Pointer, c: u64, ct: Type, ldc: Int, sc: i64, count: Int, compute: Compute,
     _algorithm: i32) {
        let batches = Batches::Strided(count, [sa, sb, sc]);
        gemm(handle, [ta, tb], [m, n, k], [alpha, beta], [(a, at, lda), (b, bt, ldb), (c, ct, ldc)], compute, batches)
    }
}
