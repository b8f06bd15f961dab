//! The three kinds of descriptor, with the numbers that `cublasLt.h` gives their attributes.

use super::descriptor::*;
use crate::abi::Pointer;

pub struct Layout;

impl Layout {
    pub const TYPE: i32 = 0;
    pub const ORDER: i32 = 1;
    pub const ROWS: i32 = 2;
    pub const COLUMNS: i32 = 3;
    pub const LEADING: i32 = 4;
    pub const BATCHES: i32 = 5;
    pub const BATCH_STRIDE: i32 = 6;
    pub const PLANE_OFFSET: i32 = 7;
    pub const BATCH_MODE: i32 = 8;

    fn values(ty: i32, rows: i64, columns: i64, leading: i64) -> [(i32, i64); 4] {
        [
            (Self::TYPE, ty.into()),
            (Self::ROWS, rows),
            (Self::COLUMNS, columns),
            (Self::LEADING, leading),
        ]
    }
}

impl Kind for Layout {
    #[rustfmt::skip]
    const ATTRIBUTES: &[Attribute] = &[
        (0, 4, 0), (1, 4, 0), (2, 8, 0), (3, 8, 0), (4, 8, 0), (5, 4, 1), (6, 8, 0), (7, 8, 0), (8, 4, 0),
    ];
}

pub struct Matmul;

impl Matmul {
    pub const COMPUTE_TYPE: i32 = 0;
    pub const SCALE_TYPE: i32 = 1;
    pub const POINTER_MODE: i32 = 2;
    pub const OPERATIONS: [i32; 2] = [3, 4];
    pub const EPILOGUE: i32 = 7;
    pub const BIAS: i32 = 8;
    pub const BIAS_STRIDE: i32 = 10;
    pub const BIAS_TYPE: i32 = 26;
    /// A transposed addend, a triangular result, the scales of tiny floats, and a scalar for each batch.
    pub const UNSUPPORTED: &[i32] = &[5, 6, 17, 18, 19, 20, 21, 31, 32, 33, 34, 36, 39, 40];

    fn values(compute: i32, scale: i32) -> [(i32, i64); 2] {
        [
            (Self::COMPUTE_TYPE, compute.into()),
            (Self::SCALE_TYPE, scale.into()),
        ]
    }
}

impl Kind for Matmul {
    #[rustfmt::skip]
    const ATTRIBUTES: &[Attribute] = &[
        (0, 4, 0), (1, 4, 0), (2, 4, 0), (3, 4, 0), (4, 4, 0), (5, 4, 0), (6, 4, 2), (7, 4, 1), (8, 8, 0), (10, 8, 0),
        (11, 8, 0), (12, 8, 0), (13, 8, 0), (14, 8, 0), (15, 4, 0), (17, 8, 0), (18, 8, 0), (19, 8, 0), (20, 8, 0),
        (21, 8, 0), (22, 4, -1), (23, 8, 0), (24, 8, 0), (25, 1, 0), (26, 4, -1), (31, 4, 0), (32, 4, 0), (33, 4, 0),
        (34, 4, 0), (35, 4, 0), (36, 8, 0), (37, 4, 0), (38, 8, 0), (39, 8, 0), (40, 8, 0),
    ];
}

/// It changes nothing, since there is one algorithm, which suits any alignment and workspace.
pub struct Preference;

impl Kind for Preference {
    #[rustfmt::skip]
    const ATTRIBUTES: &[Attribute] = &[
        (0, 4, 0), (1, 8, 0), (3, 4, 7), (5, 4, 256), (6, 4, 256), (7, 4, 256), (8, 4, 256), (9, 4, 0), (12, 8, -1),
        (13, 4, 0), (14, 4, 0), (15, 4, 0),
    ];
}

macro_rules! accessors {
    ($($kind:ty: $set:ident $get:ident;)*) => {$(
        exports! {
            $set; (descriptor: Descriptor<$kind>, number: i32, value: Pointer, size: usize) {
                descriptor.set_from(number, value, size)
            }
            $get; (descriptor: Descriptor<$kind>, number: i32, value: Pointer, room: usize, written: Pointer) {
                descriptor.copy_to(number, value, room, written)
            }
        }
    )*};
}

accessors! {
    Layout: cublasLtMatrixLayoutSetAttribute cublasLtMatrixLayoutGetAttribute;
    Matmul: cublasLtMatmulDescSetAttribute cublasLtMatmulDescGetAttribute;
    Preference: cublasLtMatmulPreferenceSetAttribute cublasLtMatmulPreferenceGetAttribute;
}

exports! {
    cublasLtMatrixLayoutCreate; (out: Pointer, ty: i32, rows: i64, columns: i64, leading: i64) {
        Descriptor::<Layout>::create(out, &Layout::values(ty, rows, columns, leading))
    }
    cublasLtMatrixLayoutInit_internal; (layout: Descriptor<Layout>, room: usize, ty: i32, rows: i64, columns: i64, leading: i64) {
        layout.initialize(room, &Layout::values(ty, rows, columns, leading))
    }
    cublasLtMatmulDescCreate; (out: Pointer, compute: i32, scale: i32) {
        Descriptor::<Matmul>::create(out, &Matmul::values(compute, scale))
    }
    cublasLtMatmulDescInit_internal; (matmul: Descriptor<Matmul>, room: usize, compute: i32, scale: i32) {
        matmul.initialize(room, &Matmul::values(compute, scale))
    }
    cublasLtMatmulPreferenceCreate; (out: Pointer) { Descriptor::<Preference>::create(out, &[]) }
    cublasLtMatmulPreferenceInit_internal; (preference: Descriptor<Preference>, room: usize) { preference.initialize(room, &[]) }
}
