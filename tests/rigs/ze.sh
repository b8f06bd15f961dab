# The Level Zero backend on Intel's loader and validation layer, over the driver in tests/ze_driver.
# A call that either of them refuses as a mistake fails the run. ZE_TEST_DRIVER names a build to use as it is.
loader=$("$root/tools/install" level-zero)
opencl=$("$root/tools/install" opencl)
ZE_TEST_DRIVER=${ZE_TEST_DRIVER:-$("$root/tests/ze_driver/build")/libze_driver.so}

export ZLUDA_BACKEND=ze ZE_TEST_DRIVER ZE_ENABLE_ALT_DRIVERS=$ZE_TEST_DRIVER
export ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1
export ZE_TEST_OPENCL=$opencl/lib/libOpenCL.so.1 OCL_ICD_VENDORS=$opencl/etc/OpenCL/vendors
prepend LD_LIBRARY_PATH "$loader/runtime"
export PATH=$PATH:$loader/bin

# shellcheck source=/dev/null
source "$rigs/validated"

# The layer says what it refused only in a log of every call.
export ZEL_ENABLE_LOADER_LOGGING=1 ZEL_LOADER_LOGGING_LEVEL=trace ZEL_LOADER_LOG_DIR=$scratch ZEL_LOADER_LOG_PATTERN=%v

collect_messages() {
    local refusals='INVALID_(ARGUMENT|NULL_|ENUMERATION|SIZE|SYNC)|UNSUPPORTED_(ALIGNMENT|ENUMERATION)'
    { grep -shE "^ERROR \(ZE_RESULT_ERROR_($refusals)" "$scratch"/*.log || true; } | tee -a "$VALIDATION_REPORT" >&2
}
