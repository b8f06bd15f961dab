//! Copies of vectors and matrices between the host and the device.

use crate::{error::*, queue::Queue};
use cuda_types::*;

/// An address, and the elements from one column to the next.
type Columns = (u64, i64);

/// Without a stream, it waits for the copy.
fn copy(
    [rows, columns]: [i64; 2],
    element_size: i64,
    from: Columns,
    to: Columns,
    stream: Option<usize>,
) -> Result {
    require(rows >= 0 && columns >= 0, "a size is negative")?;
    require(
        element_size > 0 && from.1 > 0 && to.1 > 0,
        "a size or distance is not positive",
    )?;
    if rows == 0 || columns == 0 {
        return Ok(());
    }
    let (queue, bytes) = (Queue::new(stream.unwrap_or(0), (0, 0))?, |elements: i64| {
        elements.saturating_mul(element_size) as usize
    });
    let copy = CUDA_MEMCPY2D {
        srcMemoryType: CUmemorytype::UNIFIED,
        srcDevice: from.0,
        srcPitch: bytes(from.1),
        dstMemoryType: CUmemorytype::UNIFIED,
        dstDevice: to.0,
        dstPitch: bytes(to.1),
        WidthInBytes: bytes(rows),
        Height: columns as usize,
        // SAFETY: zeros suit every field.
        ..unsafe { std::mem::zeroed() }
    };
    // SAFETY: the program vouches for its memory.
    unsafe {
        queue
            .driver
            .cuMemcpy2DAsync_v2(&copy, queue.stream as CUstream)
    }?;
    stream.map_or_else(|| queue.synchronize(), |_| Ok(()))
}

fn copy_vector(
    length: i64,
    element_size: i64,
    from: Columns,
    to: Columns,
    stream: Option<usize>,
) -> Result {
    match (from.1, to.1) {
        (1, 1) => copy(
            [length, 1],
            element_size,
            (from.0, length.max(1)),
            (to.0, length.max(1)),
            stream,
        ),
        _ => copy([1, length], element_size, from, to, stream),
    }
}

exports! { sized
    cublasSetVector, cublasGetVector; (n: Int, size: Int, x: u64, incx: Int, y: u64, incy: Int) {
        copy_vector(n, size, (x, incx), (y, incy), None)
    }
    cublasSetVectorAsync, cublasGetVectorAsync; (n: Int, size: Int, x: u64, incx: Int, y: u64, incy: Int, stream: usize) {
        copy_vector(n, size, (x, incx), (y, incy), Some(stream))
    }
    cublasSetMatrix, cublasGetMatrix; (rows: Int, columns: Int, size: Int, a: u64, lda: Int, b: u64, ldb: Int) {
        copy([rows, columns], size, (a, lda), (b, ldb), None)
    }
    cublasSetMatrixAsync, cublasGetMatrixAsync;
    (rows: Int, columns: Int, size: Int, a: u64, lda: Int, b: u64, ldb: Int, stream: usize) {
        copy([rows, columns], size, (a, lda), (b, ldb), Some(stream))
    }
}
