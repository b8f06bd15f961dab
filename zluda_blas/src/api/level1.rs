//! The functions on vectors. Those whose length is not positive are empty.

use super::handle::{Handle, Settings};
use crate::{
    abi::Pointer,
    error::*,
    kernels::{pairs::Change, reduction::Reduction},
    matrix::{Type::*, *},
    product::Sum,
    rotations::{self, Modified},
    vectors::{self, Reducing},
};

/// A vector's address, type and increment.
type Stored = (u64, Type, i64);

fn vectors<const N: usize>(length: i64, stored: [Stored; N]) -> Result<[Matrix; N]> {
    let is_alike = |&(_, ty, _): &Stored| ty == stored[0].1 && !matches!(ty, I8 | I32);
    support(stored.iter().all(is_alike), "this combination of types")?;
    Ok(stored.map(|(address, ty, increment)| Matrix::vector(ty, address, length, increment)))
}

/// The functions of one vector take it as empty unless its increment is positive.
fn length_of(length: i64, (_, _, increment): Stored) -> i64 {
    if increment > 0 { length } else { 0 }
}

fn with_types(found: &[Type], expected: &[Type]) -> Result {
    support(found == expected, "this combination of types")
}

fn scal(handle: Settings, n: i64, alpha: Pointer, alpha_type: Type, x: Stored) -> Result {
    let ([vector], alpha) = (vectors(n, [x])?, Some(handle.scalar(alpha, alpha_type)?));
    let sum = Sum::new(
        vector,
        [length_of(n, x), 1],
        1,
        Outcome {
            alpha,
            ..Outcome::plain(vector)
        },
    );
    Sum {
        always_reads: true,
        ..sum
    }
    .run(&handle.queue()?)
}

fn axpy(handle: Settings, n: i64, alpha: Pointer, stored: [Stored; 2]) -> Result {
    let [x, y] = vectors(n, stored)?;
    let outcome = Outcome {
        alpha: Some(handle.scalar(alpha, x.ty.widened())?),
        addend: Some(y),
        ..Outcome::plain(y)
    };
    Sum::new(x, [n, 1], 1, outcome).run(&handle.queue()?)
}

fn copy(handle: Settings, n: i64, stored: [Stored; 2]) -> Result {
    let [x, y] = vectors(n, stored)?;
    Sum::new(x, [n, 1], 1, Outcome::plain(y)).run(&handle.queue()?)
}

fn change(
    handle: Settings,
    n: i64,
    stored: [Stored; 2],
    change: Change,
    scalars: &[Scalar],
) -> Result {
    vectors::change(change, vectors(n, stored)?, n, scalars, &handle.queue()?)
}

fn rot(
    handle: Settings,
    n: i64,
    stored: [Stored; 2],
    [cosine, sine]: [Pointer; 2],
    types: [Type; 2],
) -> Result {
    let scalars = [
        handle.scalar(cosine, types[0])?,
        handle.scalar(sine, types[1])?,
    ];
    change(handle, n, stored, Change::Rotation(types), &scalars)
}

fn reduce(handle: Settings, reducing: Reducing, out: Pointer) -> Result {
    out.non_null()?;
    // SAFETY: the program vouches for the pointer.
    unsafe {
        reducing.run(
            out.address(),
            handle.has_scalars_on_device,
            &handle.queue()?,
        )
    }
}

fn dot(
    handle: Settings,
    length: i64,
    stored: [Stored; 2],
    conjugates: bool,
    out: Pointer,
) -> Result {
    let [x, y] = vectors(length, stored)?;
    let (reduction, vectors) = (Reduction::Dot(y.form()), [x.conjugated(conjugates), y]);
    reduce(
        handle,
        Reducing {
            reduction,
            vectors,
            length,
            result: x.ty,
        },
        out,
    )
}

fn measure(handle: Settings, reduction: Reduction, n: i64, x: Stored, out: Pointer) -> Result {
    let ([vector], length) = (vectors(n, [x])?, length_of(n, x));
    reduce(
        handle,
        Reducing {
            reduction,
            vectors: [vector; 2],
            length,
            result: vector.ty.real(),
        },
        out,
    )
}

exports! { sized
    cublasSscal_v2 = F32, cublasDscal_v2 = F64, cublasCscal_v2 = C32, cublasZscal_v2 = C64;
    (handle: Handle, n: Int, alpha: Pointer, x: u64, incx: Int) { scal(handle, n, alpha, T, (x, T, incx)) }
    cublasCsscal_v2 = C32, cublasZdscal_v2 = C64;
    (handle: Handle, n: Int, alpha: Pointer, x: u64, incx: Int) { scal(handle, n, alpha, T.real(), (x, T, incx)) }
    cublasScalEx; (handle: Handle, n: Int, alpha: Pointer, at: Type, x: u64, xt: Type, incx: Int, execution: Type) {
        with_types(&[at.real(), execution], &[xt.widened().real(), xt.widened()])?;
        support(xt.is_complex() || !at.is_complex(), "a complex factor of a real vector")?;
        scal(handle, n, alpha, at, (x, xt, incx))
    }

    cublasSaxpy_v2 = F32, cublasDaxpy_v2 = F64, cublasCaxpy_v2 = C32, cublasZaxpy_v2 = C64;
    (handle: Handle, n: Int, alpha: Pointer, x: u64, incx: Int, y: u64, incy: Int) {
        axpy(handle, n, alpha, [(x, T, incx), (y, T, incy)])
    }
    cublasAxpyEx;
    (handle: Handle, n: Int, alpha: Pointer, at: Type, x: u64, xt: Type, incx: Int, y: u64, yt: Type, incy: Int, execution: Type) {
        with_types(&[at, execution], &[xt.widened(); 2])?;
        axpy(handle, n, alpha, [(x, xt, incx), (y, yt, incy)])
    }

    cublasScopy_v2 = F32, cublasDcopy_v2 = F64, cublasCcopy_v2 = C32, cublasZcopy_v2 = C64;
    (handle: Handle, n: Int, x: u64, incx: Int, y: u64, incy: Int) { copy(handle, n, [(x, T, incx), (y, T, incy)]) }
    cublasCopyEx; (handle: Handle, n: Int, x: u64, xt: Type, incx: Int, y: u64, yt: Type, incy: Int) {
        copy(handle, n, [(x, xt, incx), (y, yt, incy)])
    }

    cublasSswap_v2 = F32, cublasDswap_v2 = F64, cublasCswap_v2 = C32, cublasZswap_v2 = C64;
    (handle: Handle, n: Int, x: u64, incx: Int, y: u64, incy: Int) {
        change(handle, n, [(x, T, incx), (y, T, incy)], Change::Swap, &[])
    }
    cublasSwapEx; (handle: Handle, n: Int, x: u64, xt: Type, incx: Int, y: u64, yt: Type, incy: Int) {
        change(handle, n, [(x, xt, incx), (y, yt, incy)], Change::Swap, &[])
    }

    cublasSrot_v2 = F32, cublasDrot_v2 = F64, cublasCrot_v2 = C32, cublasZrot_v2 = C64;
    (handle: Handle, n: Int, x: u64, incx: Int, y: u64, incy: Int, cosine: Pointer, sine: Pointer) {
        rot(handle, n, [(x, T, incx), (y, T, incy)], [cosine, sine], [T.real(), T])
    }
    cublasCsrot_v2 = C32, cublasZdrot_v2 = C64;
    (handle: Handle, n: Int, x: u64, incx: Int, y: u64, incy: Int, cosine: Pointer, sine: Pointer) {
        rot(handle, n, [(x, T, incx), (y, T, incy)], [cosine, sine], [T.real(); 2])
    }
    cublasRotEx;
    (handle: Handle, n: Int, x: u64, xt: Type, incx: Int, y: u64, yt: Type, incy: Int, cosine: Pointer, sine: Pointer, ty: Type,
     execution: Type) {
        with_types(&[if ty.is_complex() { xt } else { xt.real() }, execution], &[ty, xt.widened()])?;
        rot(handle, n, [(x, xt, incx), (y, yt, incy)], [cosine, sine], [ty; 2])
    }
    cublasSrotm_v2 = F32, cublasDrotm_v2 = F64; (handle: Handle, n: Int, x: u64, incx: Int, y: u64, incy: Int, params: Pointer) {
        let scalars: Result<Vec<_>> = (0..5).map(|index| handle.scalar(params.plus(index * T.size()), T)).collect();
        change(handle, n, [(x, T, incx), (y, T, incy)], Change::Modified, &scalars?)
    }

    cublasSdot_v2 = F32, cublasDdot_v2 = F64, cublasCdotu_v2 = C32, cublasZdotu_v2 = C64;
    (handle: Handle, n: Int, x: u64, incx: Int, y: u64, incy: Int, out: Pointer) {
        dot(handle, n, [(x, T, incx), (y, T, incy)], false, out)
    }
    cublasCdotc_v2 = C32, cublasZdotc_v2 = C64; (handle: Handle, n: Int, x: u64, incx: Int, y: u64, incy: Int, out: Pointer) {
        dot(handle, n, [(x, T, incx), (y, T, incy)], true, out)
    }
    cublasDotEx;
    (handle: Handle, n: Int, x: u64, xt: Type, incx: Int, y: u64, yt: Type, incy: Int, out: Pointer, result: Type, execution: Type) {
        with_types(&[result, execution], &[xt, xt.widened()])?;
        dot(handle, n, [(x, xt, incx), (y, yt, incy)], false, out)
    }
    cublasDotcEx;
    (handle: Handle, n: Int, x: u64, xt: Type, incx: Int, y: u64, yt: Type, incy: Int, out: Pointer, result: Type, execution: Type) {
        with_types(&[result, execution], &[xt, xt.widened()])?;
        dot(handle, n, [(x, xt, incx), (y, yt, incy)], true, out)
    }

    cublasSnrm2_v2 = F32, cublasDnrm2_v2 = F64, cublasScnrm2_v2 = C32, cublasDznrm2_v2 = C64;
    (handle: Handle, n: Int, x: u64, incx: Int, out: Pointer) { measure(handle, Reduction::Norm, n, (x, T, incx), out) }
    cublasNrm2Ex; (handle: Handle, n: Int, x: u64, xt: Type, incx: Int, out: Pointer, result: Type, execution: Type) {
        with_types(&[result, execution.real()], &[xt.real(), xt.widened().real()])?;
        measure(handle, Reduction::Norm, n, (x, xt, incx), out)
    }

    cublasSasum_v2 = F32, cublasDasum_v2 = F64, cublasScasum_v2 = C32, cublasDzasum_v2 = C64;
    (handle: Handle, n: Int, x: u64, incx: Int, out: Pointer) { measure(handle, Reduction::Magnitudes, n, (x, T, incx), out) }
    cublasAsumEx; (handle: Handle, n: Int, x: u64, xt: Type, incx: Int, out: Pointer, result: Type, execution: Type) {
        with_types(&[result, execution.real()], &[xt.real(), xt.widened().real()])?;
        measure(handle, Reduction::Magnitudes, n, (x, xt, incx), out)
    }

    cublasIsamax_v2 = F32, cublasIdamax_v2 = F64, cublasIcamax_v2 = C32, cublasIzamax_v2 = C64;
    (handle: Handle, n: Int, x: u64, incx: Int, out: Pointer) {
        measure(handle, Reduction::Index { of_greatest: true, size: Int::BYTES }, n, (x, T, incx), out)
    }
    cublasIamaxEx; (handle: Handle, n: Int, x: u64, xt: Type, incx: Int, out: Pointer) {
        measure(handle, Reduction::Index { of_greatest: true, size: Int::BYTES }, n, (x, xt, incx), out)
    }
    cublasIsamin_v2 = F32, cublasIdamin_v2 = F64, cublasIcamin_v2 = C32, cublasIzamin_v2 = C64;
    (handle: Handle, n: Int, x: u64, incx: Int, out: Pointer) {
        measure(handle, Reduction::Index { of_greatest: false, size: Int::BYTES }, n, (x, T, incx), out)
    }
    cublasIaminEx; (handle: Handle, n: Int, x: u64, xt: Type, incx: Int, out: Pointer) {
        measure(handle, Reduction::Index { of_greatest: false, size: Int::BYTES }, n, (x, xt, incx), out)
    }
}

/// Rotations are worked out on the host, so these wait for the stream if the scalars are on the device.
fn fetch(handle: Settings, pointer: Pointer, ty: Type) -> Result<[f64; 2]> {
    let mut source = handle.scalar(pointer, ty)?.source;
    if handle.has_scalars_on_device {
        // SAFETY: the value has room for any type.
        unsafe {
            handle
                .queue()?
                .copy_now(source.value.as_mut_ptr() as u64, source.address, ty.size())
        }?;
    }
    Ok(ty.parts(source.value))
}

fn give(handle: Settings, pointer: Pointer, ty: Type, parts: [f64; 2]) -> Result {
    let bytes = &ty.bytes(parts)[..ty.size()];
    match handle.has_scalars_on_device {
        // SAFETY: the size is that of the bytes.
        true => unsafe {
            handle
                .queue()?
                .copy_now(pointer.address(), bytes.as_ptr() as u64, bytes.len())
        },
        false => pointer.write(bytes),
    }
}

exports! {
    cublasSrotg_v2 = F32, cublasDrotg_v2 = F64, cublasCrotg_v2 = C32, cublasZrotg_v2 = C64;
    (handle: Handle, a: Pointer, b: Pointer, cosine: Pointer, sine: Pointer) {
        let (x, y) = (fetch(handle, a, T)?, fetch(handle, b, T)?);
        let results = match T.is_complex() {
            true => rotations::complex(x, y),
            false => rotations::real(x[0], y[0]).map(|real| [real, 0.0]),
        };
        let mut outputs = [(a, T), (b, T), (cosine, T.real()), (sine, T)].into_iter().zip(results);
        outputs.try_for_each(|((pointer, ty), parts)| give(handle, pointer, ty, parts))
    }

    cublasSrotmg_v2 = F32, cublasDrotmg_v2 = F64;
    (handle: Handle, d1: Pointer, d2: Pointer, x: Pointer, y: Pointer, params: Pointer) {
        let get = |pointer| fetch(handle, pointer, T).map(|[real, _]| real);
        let rotation = Modified::new([get(d1)?, get(d2)?], get(x)?, get(y)?);
        let entries = (0..4).filter(|&entry| rotation.states(entry));
        let entries = entries.map(|entry| (params.plus((entry + 1) * T.size()), rotation.matrix[entry]));
        let outputs = [(d1, rotation.scales[0]), (d2, rotation.scales[1]), (x, rotation.x), (params, rotation.flag)];
        outputs.into_iter().chain(entries).try_for_each(|(pointer, real)| give(handle, pointer, T, [real, 0.0]))
    }
}
