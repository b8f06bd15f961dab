//! The part of LLVM's C API that we call.
#![allow(non_snake_case)]

use libloading::Library;
use std::ffi::{c_char, c_int, c_void};

/// Any of LLVM's opaque handles.
pub type Handle = *mut c_void;
pub type Text = *const c_char;

pub const SEVERITY_ERROR: c_int = 0;
pub const VERIFY_RETURN_STATUS: c_int = 2;
pub const OPTIMIZE_DEFAULT: c_int = 2;
pub const RELOCATE_PIC: c_int = 2;
pub const CODE_MODEL_DEFAULT: c_int = 0;
pub const OBJECT_FILE: c_int = 1;
pub const STRUCT_TYPE: c_int = 10;
pub const POINTER_TYPE: c_int = 12;

macro_rules! functions {
    ($(fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Api {
            /// # Safety
            /// The library is a libLLVM, and stays loaded while the functions are in use.
            pub unsafe fn new(library: &Library) -> Result<Self, libloading::Error> {
                // SAFETY: the signatures are those of the `llvm-c` headers.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* }) }
            }
        }
    };
}

functions! {
    fn LLVMInstallFatalErrorHandler(unsafe extern "C" fn(Text));
    fn LLVMContextCreate() -> Handle;
    fn LLVMContextDispose(Handle);
    fn LLVMContextSetDiagnosticHandler(Handle, unsafe extern "C" fn(Handle, *mut c_void), *mut c_void);
    fn LLVMGetDiagInfoSeverity(Handle) -> c_int;
    fn LLVMGetDiagInfoDescription(Handle) -> Text;
    fn LLVMDisposeMessage(Text);
    fn LLVMCreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, Text) -> Handle;
    fn LLVMGetBufferStart(Handle) -> *const u8;
    fn LLVMGetBufferSize(Handle) -> usize;
    fn LLVMDisposeMemoryBuffer(Handle);
    fn LLVMParseIRInContext(Handle, Handle, *mut Handle, *mut Text) -> c_int;
    fn LLVMVerifyModule(Handle, c_int, *mut Text) -> c_int;
    fn LLVMSetTarget(Handle, Text);
    fn LLVMGetHostCPUName() -> Text;
    fn LLVMGetHostCPUFeatures() -> Text;
    fn LLVMGetTargetFromTriple(Text, *mut Handle, *mut Text) -> c_int;
    fn LLVMCreateTargetMachine(Handle, Text, Text, Text, c_int, c_int, c_int) -> Handle;
    fn LLVMDisposeTargetMachine(Handle);
    fn LLVMCreateTargetDataLayout(Handle) -> Handle;
    fn LLVMSetModuleDataLayout(Handle, Handle);
    fn LLVMDisposeTargetData(Handle);
    fn LLVMCreatePassBuilderOptions() -> Handle;
    fn LLVMDisposePassBuilderOptions(Handle);
    fn LLVMRunPasses(Handle, Text, Handle, Handle) -> Handle;
    fn LLVMGetErrorMessage(Handle) -> Text;
    fn LLVMDisposeErrorMessage(Text);
    fn LLVMTargetMachineEmitToMemoryBuffer(Handle, Handle, c_int, *mut Text, *mut Handle) -> c_int;

    fn LLVMGetFirstFunction(Handle) -> Handle;
    fn LLVMGetNextFunction(Handle) -> Handle;
    fn LLVMGetFirstBasicBlock(Handle) -> Handle;
    fn LLVMGetNextBasicBlock(Handle) -> Handle;
    fn LLVMGetFirstInstruction(Handle) -> Handle;
    fn LLVMGetNextInstruction(Handle) -> Handle;
    fn LLVMGetBasicBlockTerminator(Handle) -> Handle;
    fn LLVMGetNumSuccessors(Handle) -> u32;
    fn LLVMIsAInstruction(Handle) -> Handle;
    fn LLVMIsAPHINode(Handle) -> Handle;
    fn LLVMCountIncoming(Handle) -> u32;
    fn LLVMGetIncomingValue(Handle, u32) -> Handle;
    fn LLVMGetIncomingBlock(Handle, u32) -> Handle;
    fn LLVMSetOperand(Handle, u32, Handle);
    fn LLVMTypeOf(Handle) -> Handle;
    fn LLVMGetTypeKind(Handle) -> c_int;
    fn LLVMGetModuleDataLayout(Handle) -> Handle;
    fn LLVMSizeOfTypeInBits(Handle, Handle) -> u64;
    fn LLVMIntTypeInContext(Handle, u32) -> Handle;
    fn LLVMPointerTypeInContext(Handle, u32) -> Handle;
    fn LLVMConstNull(Handle) -> Handle;
    fn LLVMLookupIntrinsicID(*const u8, usize) -> u32;
    fn LLVMGetIntrinsicDeclaration(Handle, u32, *const Handle, usize) -> Handle;
    fn LLVMGlobalGetValueType(Handle) -> Handle;
    fn LLVMCreateBuilderInContext(Handle) -> Handle;
    fn LLVMDisposeBuilder(Handle);
    fn LLVMPositionBuilderBefore(Handle, Handle);
    fn LLVMBuildBitCast(Handle, Handle, Handle, Text) -> Handle;
    fn LLVMBuildPtrToInt(Handle, Handle, Handle, Text) -> Handle;
    fn LLVMBuildIntToPtr(Handle, Handle, Handle, Text) -> Handle;
    fn LLVMBuildCall2(Handle, Handle, Handle, *const Handle, u32, Text) -> Handle;
}
