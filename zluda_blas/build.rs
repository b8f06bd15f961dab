use zluda_front::Front;

fn main() -> std::io::Result<()> {
    let front = |soname, plain_name, functions| Front {
        soname,
        plain_name,
        is_versioned: true,
        functions,
    };
    let (blas, light) = (
        include_str!("names/cublas.txt"),
        include_str!("names/cublasLt.txt"),
    );
    zluda_front::build(&[
        front("libcublas.so.12", None, blas),
        front("libcublas.so.13", Some("libcublas.so"), blas),
        front("libcublasLt.so.12", None, light),
        front("libcublasLt.so.13", Some("libcublasLt.so"), light),
    ])
}
