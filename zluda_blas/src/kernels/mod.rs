//! The kernels. Each is written for the types and layouts of a call, when that is first made.

mod code;
mod ending;
mod number;
mod operands;
pub mod pairs;
pub mod products;
pub mod reduction;
pub mod substitution;
pub mod sum;

/// In a block of any kernel.
pub const THREADS: i64 = 256;

/// How many blocks have a thread for each of so many things.
pub fn blocks_for(count: i64) -> i64 {
    (count.max(0) as u64).div_ceil(THREADS as u64) as i64
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Product(products::Kernel),
    Sum(sum::Kernel),
    Pairs(pairs::Kernel),
    Reduction(reduction::Kernel),
    Substitution(substitution::Kernel),
}

impl Kernel {
    pub fn name(self) -> &'static str {
        match self {
            Kernel::Product(_) => "blas_product",
            Kernel::Sum(_) => "blas_sum",
            Kernel::Pairs(_) => "blas_pairs",
            Kernel::Reduction(_) => "blas_reduction",
            Kernel::Substitution(_) => "blas_substitution",
        }
    }

    pub fn ptx(self, arguments_size: usize) -> String {
        let code = code::Code::default();
        match self {
            Kernel::Product(kernel) => kernel.write(&code),
            Kernel::Sum(kernel) => kernel.write(&code),
            Kernel::Pairs(kernel) => kernel.write(&code),
            Kernel::Reduction(kernel) => kernel.write(&code),
            Kernel::Substitution(kernel) => kernel.write(&code),
        }
        code.finish(self.name(), THREADS, arguments_size)
    }
}
