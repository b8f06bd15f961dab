//! The functions of `cublasLt.h`.

mod attributes;
mod descriptor;

use crate::{
    abi::{Argument, Pointer},
    api::{Compute, Handle},
    error::*,
    matrix::*,
    product::Product,
    queue::Queue,
};
use attributes::{Layout, Matmul, Preference};
use descriptor::{Descriptor, Kind};

/// What one search for algorithms finds.
#[derive(Default)]
#[repr(C)]
struct Finding {
    algorithm: [u64; 8],
    workspace_size: usize,
    status: i32,
    waves: f32,
    reserved: [i32; 4],
}

const RELU: i64 = 2;
const BIAS: i64 = 4;
const GELU: i64 = 32;

fn checked<T: Argument<C = i32>>(
    descriptor: &Descriptor<impl Kind>,
    attribute: i32,
) -> Result<T::Value> {
    T::check(descriptor.get(attribute)? as i32)
}

/// Also gives the rows and columns after the operation, and the number of batches.
fn matrix(
    layout: &Descriptor<Layout>,
    address: u64,
    operation: Operation,
) -> Result<(Matrix, [i64; 2], i64)> {
    let (ty, mut sizes) = (
        checked::<Type>(layout, Layout::TYPE)?,
        [layout.get(Layout::ROWS)?, layout.get(Layout::COLUMNS)?],
    );
    support(
        layout.has_defaults(&[Layout::PLANE_OFFSET]),
        "a matrix in planes",
    )?;
    let order = match layout.get(Layout::ORDER)? {
        0 => Operation::Plain,
        1 => Operation::Transposed,
        _ => return Err(Error::Unsupported("a tiled order")),
    };
    let matrix =
        Matrix::stored(ty, address, layout.get(Layout::LEADING)?, order, sizes)?.after(operation);
    let matrix = match layout.get(Layout::BATCH_MODE)? {
        0 => matrix.strided(layout.get(Layout::BATCH_STRIDE)?),
        1 => matrix.listed(),
        _ => return Err(Error::Unsupported("this kind of batch")),
    };
    if operation != Operation::Plain {
        sizes.reverse();
    }
    Ok((matrix, sizes, layout.get(Layout::BATCHES)?))
}

/// The product without its scalars, their type, and its addend.
fn describe(
    matmul: &Descriptor<Matmul>,
    layouts: [Descriptor<Layout>; 4],
    addresses: [u64; 4],
) -> Result<(Product, Type, Matrix)> {
    let [ta, tb] = Matmul::OPERATIONS.map(|attribute| checked::<Operation>(matmul, attribute));
    let operations = [ta?, tb?, Operation::Plain, Operation::Plain];
    let [a, b, c, d] =
        [0, 1, 2, 3].map(|index| matrix(&layouts[index], addresses[index], operations[index]));
    let (
        (a, [m, k], a_batches),
        (b, b_sizes, b_batches),
        (c, c_sizes, c_batches),
        (d, [rows, n], batches),
    ) = (a?, b?, c?, d?);
    require(
        rows == m && b_sizes == [k, n] && c_sizes == [m, n],
        "the matrices' sizes do not agree",
    )?;
    require(
        [a_batches, b_batches, c_batches] == [batches; 3],
        "the batch counts differ",
    )?;

    let scale = checked::<Compute>(matmul, Matmul::COMPUTE_TYPE)?.scale_type([a.ty, b.ty, d.ty])?;
    support(
        c.ty == d.ty && checked::<Type>(matmul, Matmul::SCALE_TYPE)? == scale,
        "this combination of types",
    )?;
    support(
        matmul.has_defaults(Matmul::UNSUPPORTED),
        "one of the attributes that are set",
    )?;
    support(
        matches!(matmul.get(Matmul::POINTER_MODE)?, 0 | 1),
        "a vector of scalars",
    )?;

    let (epilogue, sum) = (matmul.get(Matmul::EPILOGUE)?, scale.widened());
    let activation = match (epilogue & !BIAS, sum) {
        (1, _) if epilogue == 1 => None,
        (0, Type::F32 | Type::F64) if epilogue == BIAS => None,
        (RELU, Type::F32 | Type::F64) => Some(Activation::Relu),
        (GELU, Type::F32) => Some(Activation::Gelu),
        _ => return Err(Error::Unsupported("this epilogue")),
    };
    let mut outcome = Outcome {
        activation,
        ..Outcome::plain(d)
    };
    if epilogue & BIAS != 0 {
        let ty = if matmul.has_defaults(&[Matmul::BIAS_TYPE]) {
            d.ty
        } else {
            checked::<Type>(matmul, Matmul::BIAS_TYPE)?
        };
        support(ty.widened() == sum, "this type of bias")?;
        let bias = Matrix::new(ty, matmul.get(Matmul::BIAS)? as u64, [1, 0]);
        outcome.bias = Some(bias.strided(matmul.get(Matmul::BIAS_STRIDE)?));
    }
    Ok((
        Product {
            factors: [a, b],
            sizes: [m, n, k],
            batches,
            sum,
            outcome,
        },
        scale,
        c,
    ))
}

exports! {
    cublasLtMatmul;
    (_handle: Handle, matmul: Descriptor<Matmul>, alpha: Pointer, a: u64, la: Descriptor<Layout>, b: u64, lb: Descriptor<Layout>,
     beta: Pointer, c: u64, lc: Descriptor<Layout>, d: u64, ld: Descriptor<Layout>, _algorithm: Pointer, workspace: u64,
     workspace_size: usize, stream: usize) {
        let (product, scale, addend) = describe(&matmul, [la, lb, lc, ld], [a, b, c, d])?;
        let Outcome { bias, activation, to, .. } = product.outcome;
        require(bias.is_none_or(|bias| bias.place.address != 0), "the bias is null")?;
        let is_on_device = matmul.get(Matmul::POINTER_MODE)? == 1;
        let scaled = Outcome::scaled(alpha.scalar(scale, is_on_device)?, beta.scalar(scale, is_on_device)?, addend, to);
        let queue = Queue::new(stream, (workspace, workspace_size))?;
        Product { outcome: Outcome { bias, activation, ..scaled }, ..product }.run(&queue)
    }

    cublasLtMatmulAlgoGetHeuristic;
    (_handle: Handle, matmul: Descriptor<Matmul>, la: Descriptor<Layout>, lb: Descriptor<Layout>, lc: Descriptor<Layout>,
     ld: Descriptor<Layout>, _preference: Descriptor<Preference>, wanted: i32, findings: Pointer, count: Pointer) {
        require(wanted > 0, "no algorithm is asked for")?;
        count.set(0i32)?;
        describe(&matmul, [la, lb, lc, ld], [0; 4])?;
        findings.set(Finding::default())?;
        count.set(1i32)
    }

    cublasLtMatmulAlgoCheck;
    (_handle: Handle, matmul: Descriptor<Matmul>, la: Descriptor<Layout>, lb: Descriptor<Layout>, lc: Descriptor<Layout>,
     ld: Descriptor<Layout>, _algorithm: Pointer, finding: Pointer) {
        describe(&matmul, [la, lb, lc, ld], [0; 4])?;
        finding.set(Finding::default())
    }
}
