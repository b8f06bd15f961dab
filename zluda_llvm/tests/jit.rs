//! From text to running code, and the errors on the way.

use std::process::Command;
use zluda_llvm::{Executable, Llvm, Result};

fn compile(text: &str) -> Result<Executable> {
    let llvm = Llvm::get()?;
    llvm.enable("X86")?;
    Executable::load(&[llvm.compile(text, &llvm.host(), "instsimplify")?], "f")
}

#[test]
fn code_reaches_its_constants_and_the_math_library() {
    let text = "declare double @cbrt(double)
                define double @f(double %x) {
                    %root = call double @cbrt(double %x)
                    %sum = fadd double %root, 0.25
                    ret double %sum
                }";
    let code = compile(text).unwrap();
    // SAFETY: that is the function's signature, and `code` outlives the call.
    let f = unsafe { std::mem::transmute::<*const (), extern "C" fn(f64) -> f64>(code.entry()) };
    assert_eq!(f(8.0), 2.25);
}

#[test]
fn bad_code_is_an_error_of_one_line() {
    for (text, cause) in [
        ("define i32 @f() { ret i32 %missing }", "%missing"),
        (
            "define i32 @f() { %x = add i32 %x, 1\n ret i32 %x }",
            "own value",
        ),
        (
            "declare void @llvm.amdgcn.s.barrier()
             define void @f() { call void @llvm.amdgcn.s.barrier()\n ret void }",
            "Cannot select",
        ),
        ("define void @g() { ret void }", "does not define f"),
        (
            "declare void @nowhere()\n define void @f() { call void @nowhere()\n ret void }",
            "nowhere",
        ),
    ] {
        let message = compile(text).err().expect(text).to_string();
        assert!(
            message.contains(cause) && !message.contains('\n'),
            "{message}"
        );
    }
}

/// The library is looked for once in a process, so this runs another test in a new one.
#[test]
fn a_wrong_override_is_named_and_never_replaced() {
    for path in ["/no/such/libLLVM.so", "libm.so.6"] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child
            .arg("code_reaches")
            .env("ZLUDA_LLVM", path)
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(
            !output.status.success() && said.contains("ZLUDA_LLVM") && said.contains(path),
            "{said}"
        );
    }
}
