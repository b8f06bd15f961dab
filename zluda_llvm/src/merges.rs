//! Works around a miscompilation for AMD GPUs in LLVM 22.
//!
//! Its structurizer hoists an instruction that costs nothing, such as a cast, from a branch's arm
//! into the block above. If more than two paths meet below, the value then reaches lanes that went
//! another way. It leaves an instruction alone if an operand is computed in the arm, so each value
//! that an arm gives to a phi is passed through two annotations, which take no code.

use crate::api::{Api, Handle, POINTER_TYPE, STRUCT_TYPE};
use std::iter::successors;

type Step = unsafe extern "C" fn(Handle) -> Handle;

/// # Safety
/// `first` and `next` walk a list in `parent`, from which nothing is removed meanwhile.
unsafe fn children(parent: Handle, first: Step, next: Step) -> impl Iterator<Item = Handle> {
    let valid = |it: Handle| (!it.is_null()).then_some(it);
    // SAFETY: as the caller promises.
    unsafe { successors(valid(first(parent)), move |&it| valid(next(it))) }
}

/// # Safety
/// The module is of that context, and has its data layout. The builder is unused otherwise.
pub unsafe fn pin(api: &Api, context: Handle, module: Handle, builder: Handle) {
    // SAFETY: each handle comes from the module, and goes to a function that takes its kind.
    unsafe {
        let blocks = children(module, api.LLVMGetFirstFunction, api.LLVMGetNextFunction)
            .flat_map(|it| children(it, api.LLVMGetFirstBasicBlock, api.LLVMGetNextBasicBlock));
        let phis = blocks.flat_map(|block| {
            children(
                block,
                api.LLVMGetFirstInstruction,
                api.LLVMGetNextInstruction,
            )
            .take_while(|&it| !(api.LLVMIsAPHINode)(it).is_null())
        });
        for phi in phis {
            for input in 0..(api.LLVMCountIncoming)(phi) {
                let value = (api.LLVMGetIncomingValue)(phi, input);
                let end = (api.LLVMGetBasicBlockTerminator)((api.LLVMGetIncomingBlock)(phi, input));
                if (api.LLVMGetNumSuccessors)(end) == 1
                    && !(api.LLVMIsAInstruction)(value).is_null()
                {
                    (api.LLVMPositionBuilderBefore)(builder, end);
                    (api.LLVMSetOperand)(
                        phi,
                        input,
                        annotated(api, context, module, builder, value),
                    );
                }
            }
        }
    }
}

/// # Safety
/// As for [`pin`], with the builder placed after the value.
unsafe fn annotated(
    api: &Api,
    context: Handle,
    module: Handle,
    builder: Handle,
    value: Handle,
) -> Handle {
    const NAME: &[u8] = b"llvm.annotation";
    // SAFETY: as the caller promises. The intrinsic takes an integer, two pointers and an `i32`.
    unsafe {
        let (ty, unnamed) = ((api.LLVMTypeOf)(value), c"".as_ptr());
        let (there, back) = match (api.LLVMGetTypeKind)(ty) {
            STRUCT_TYPE => return value,
            POINTER_TYPE => (api.LLVMBuildPtrToInt, api.LLVMBuildIntToPtr),
            _ => (api.LLVMBuildBitCast, api.LLVMBuildBitCast),
        };
        let bits = (api.LLVMSizeOfTypeInBits)((api.LLVMGetModuleDataLayout)(module), ty);
        let [integer, line] =
            [bits as u32, 32].map(|bits| (api.LLVMIntTypeInContext)(context, bits));
        let text = (api.LLVMPointerTypeInContext)(context, 0);
        let id = (api.LLVMLookupIntrinsicID)(NAME.as_ptr(), NAME.len());
        let callee = (api.LLVMGetIntrinsicDeclaration)(module, id, [integer, text].as_ptr(), 2);
        let [text, line] = [text, line].map(|ty| (api.LLVMConstNull)(ty));
        let annotate = |value| {
            let (ty, arguments) = (
                (api.LLVMGlobalGetValueType)(callee),
                [value, text, text, line],
            );
            (api.LLVMBuildCall2)(builder, ty, callee, arguments.as_ptr(), 4, unnamed)
        };
        let integer = there(builder, value, integer, unnamed);
        back(builder, annotate(annotate(integer)), ty, unnamed)
    }
}
