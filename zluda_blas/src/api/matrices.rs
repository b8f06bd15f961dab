//! The functions on matrices other than GEMM.

use super::{
    gemm::{Batches, multiply},
    handle::{Handle, Settings},
};
use crate::{
    abi::Pointer,
    error::*,
    matrix::{Operation::*, Type::*, *},
    product::{Product, Sum},
    triangular::System,
};

struct IsRight(bool);
struct IsLower(bool);
struct IsUnit(bool);

enumeration!(IsRight, Error::Invalid("the side is neither left nor right"); 0 => IsRight(false), 1 => IsRight(true));
enumeration!(IsLower, Error::Invalid("the triangle is neither lower nor upper"); 0 => IsLower(true), 1 => IsLower(false));
enumeration!(IsUnit, Error::Invalid("there is no such kind of diagonal"); 0 => IsUnit(false), 1 => IsUnit(true));

/// A vector's address and increment.
type Spaced = (u64, i64);

/// Like NVIDIA's library, and unlike its manual, this takes an increment of zero.
fn vector(ty: Type, (address, increment): Spaced, length: i64) -> Matrix {
    Matrix::vector(ty, address, length, increment)
}

/// A matrix's address and leading dimension, its operation, and its rows and columns before that.
type Factor = (u64, i64, Operation, [i64; 2]);

fn gemv(
    handle: Settings,
    ty: Type,
    (a, lda, operation, [m, n]): Factor,
    scalars: [Pointer; 2],
    [x, y]: [Spaced; 2],
    batches: Batches,
) -> Result {
    let [rows, depth] = if operation == Plain { [m, n] } else { [n, m] };
    let matrices = [
        Matrix::stored(ty, a, lda, operation, [rows, depth])?,
        vector(ty, x, depth),
        vector(ty, y, rows),
    ];
    // Unlike GEMM, this leaves `y` as it is if the sums are empty.
    multiply(
        handle,
        [rows, depth.min(1), depth],
        ty,
        scalars,
        matrices,
        batches,
    )
}

fn ger(
    handle: Settings,
    ty: Type,
    [m, n]: [i64; 2],
    alpha: Pointer,
    [x, y]: [Spaced; 2],
    operation: Operation,
    (a, lda): (u64, i64),
) -> Result {
    let (a, factors) = (
        Matrix::stored(ty, a, lda, Plain, [m, n])?,
        [vector(ty, x, m), vector(ty, y, n).after(operation)],
    );
    let outcome = Outcome::scaled(handle.scalar(alpha, ty)?, Scalar::constant(ty, 1.0), a, a);
    Product {
        factors,
        sizes: [m, n, 1],
        batches: 1,
        sum: ty,
        outcome,
    }
    .run(&handle.queue()?)
}

/// Which side of the unknowns a triangle is on, and what it is like.
type Triangle = (IsRight, IsLower, Operation, IsUnit);

fn system(
    (IsRight(is_right), IsLower(is_lower), operation, IsUnit(has_unit_diagonal)): Triangle,
    (a, lda): (u64, i64),
    alpha: Scalar,
    b: Matrix,
    [m, n]: [i64; 2],
) -> Result<System> {
    let triangle = Matrix::stored(b.ty, a, lda, operation, [if is_right { n } else { m }; 2])?;
    let (triangle, sides, sizes) = if is_right {
        (triangle.transposed(), b.transposed(), [n, m])
    } else {
        (triangle, b, [m, n])
    };
    let is_lower = is_lower ^ (operation != Plain) ^ is_right;
    Ok(System {
        triangle,
        is_lower,
        has_unit_diagonal,
        alpha,
        sides,
        sizes,
        batches: 1,
    })
}

exports! { sized
    cublasSgemv_v2 = F32, cublasDgemv_v2 = F64, cublasCgemv_v2 = C32, cublasZgemv_v2 = C64;
    (handle: Handle, operation: Operation, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int, x: u64, incx: Int, beta: Pointer,
     y: u64, incy: Int) {
        gemv(handle, T, (a, lda, operation, [m, n]), [alpha, beta], [(x, incx), (y, incy)], Batches::ONE)
    }

    cublasSgemvBatched = F32, cublasDgemvBatched = F64, cublasCgemvBatched = C32, cublasZgemvBatched = C64;
    (handle: Handle, operation: Operation, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int, x: u64, incx: Int, beta: Pointer,
     y: u64, incy: Int, count: Int) {
        gemv(handle, T, (a, lda, operation, [m, n]), [alpha, beta], [(x, incx), (y, incy)], Batches::Listed(count))
    }

    cublasSgemvStridedBatched = F32, cublasDgemvStridedBatched = F64, cublasCgemvStridedBatched = C32,
    cublasZgemvStridedBatched = C64;
    (handle: Handle, operation: Operation, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int, sa: i64, x: u64, incx: Int, sx: i64,
     beta: Pointer, y: u64, incy: Int, sy: i64, count: Int) {
        let batches = Batches::Strided(count, [sa, sx, sy]);
        gemv(handle, T, (a, lda, operation, [m, n]), [alpha, beta], [(x, incx), (y, incy)], batches)
    }

    cublasSger_v2 = F32, cublasDger_v2 = F64, cublasCgeru_v2 = C32, cublasZgeru_v2 = C64;
    (handle: Handle, m: Int, n: Int, alpha: Pointer, x: u64, incx: Int, y: u64, incy: Int, a: u64, lda: Int) {
        ger(handle, T, [m, n], alpha, [(x, incx), (y, incy)], Transposed, (a, lda))
    }

    cublasCgerc_v2 = C32, cublasZgerc_v2 = C64;
    (handle: Handle, m: Int, n: Int, alpha: Pointer, x: u64, incx: Int, y: u64, incy: Int, a: u64, lda: Int) {
        ger(handle, T, [m, n], alpha, [(x, incx), (y, incy)], Adjoint, (a, lda))
    }

    cublasSgeam = F32, cublasDgeam = F64, cublasCgeam = C32, cublasZgeam = C64;
    (handle: Handle, ta: Operation, tb: Operation, m: Int, n: Int, alpha: Pointer, a: u64, lda: Int, beta: Pointer, b: u64,
     ldb: Int, c: u64, ldc: Int) {
        let matrix = |address, leading, operation| {
            require(address != c || (leading, operation) == (ldc, Plain), "a term is the result, but laid out otherwise")?;
            Matrix::stored(T, address, leading, operation, [m, n])
        };
        let (a, b, c) = (matrix(a, lda, ta)?, matrix(b, ldb, tb)?, matrix(c, ldc, Plain)?);
        let outcome = Outcome::scaled(handle.scalar(alpha, T)?, handle.scalar(beta, T)?, b, c);
        Sum::new(a, [m, n], 1, outcome).run(&handle.queue()?)
    }

    cublasStrsm_v2 = F32, cublasDtrsm_v2 = F64, cublasCtrsm_v2 = C32, cublasZtrsm_v2 = C64;
    (handle: Handle, side: IsRight, half: IsLower, operation: Operation, diagonal: IsUnit, m: Int, n: Int, alpha: Pointer,
     a: u64, lda: Int, b: u64, ldb: Int) {
        let b = Matrix::stored(T, b, ldb, Plain, [m, n])?;
        system((side, half, operation, diagonal), (a, lda), handle.scalar(alpha, T)?, b, [m, n])?.solve(&handle.queue()?)
    }

    cublasStrsmBatched = F32, cublasDtrsmBatched = F64, cublasCtrsmBatched = C32, cublasZtrsmBatched = C64;
    (handle: Handle, side: IsRight, half: IsLower, operation: Operation, diagonal: IsUnit, m: Int, n: Int, alpha: Pointer,
     a: u64, lda: Int, b: u64, ldb: Int, batches: Int) {
        let b = Matrix::stored(T, b, ldb, Plain, [m, n])?.listed();
        let system = system((side, half, operation, diagonal), (a, lda), handle.scalar(alpha, T)?, b, [m, n])?;
        System { triangle: system.triangle.listed(), batches, ..system }.solve(&handle.queue()?)
    }

    cublasStrsv_v2 = F32, cublasDtrsv_v2 = F64, cublasCtrsv_v2 = C32, cublasZtrsv_v2 = C64;
    (handle: Handle, half: IsLower, operation: Operation, diagonal: IsUnit, n: Int, a: u64, lda: Int, x: u64, incx: Int) {
        let (triangle, x) = ((IsRight(false), half, operation, diagonal), vector(T, (x, incx), n));
        system(triangle, (a, lda), Scalar::constant(T, 1.0), x, [n, 1])?.solve(&handle.queue()?)
    }
}
