# The Vulkan backend on lavapipe, under the validation layer. A message from the layer fails the run.
vulkan=$("$root/tools/install" vulkan)

export ZLUDA_BACKEND=vulkan
export VK_DRIVER_FILES=$vulkan/share/vulkan/icd.d/lvp_icd.x86_64.json
export VK_LAYER_PATH=$vulkan/runtime VK_LOADER_LAYERS_DISABLE='~implicit~'
export VK_INSTANCE_LAYERS=VK_LAYER_ZLUDA_report:VK_LAYER_KHRONOS_validation
export VK_LAYER_DEBUG_ACTION=VK_DBG_LAYER_ACTION_IGNORE
prepend LD_LIBRARY_PATH "$vulkan/runtime"
export PATH=$PATH:$vulkan/bin

launch() {
    local command status
    VALIDATION_REPORT=$(mktemp)
    export VALIDATION_REPORT
    trap 'rm -f "$VALIDATION_REPORT"' EXIT

    # In the background, so that a signal sent to the rig can be passed on at once.
    (trap - INT QUIT && exec_with_library "$@") <&0 &
    command=$!
    trap 'kill "$command" 2>/dev/null || true' HUP INT TERM
    until
        status=0
        wait "$command" || status=$?
        ! kill -0 "$command" 2>/dev/null
    do :; done

    if [[ -s $VALIDATION_REPORT ]]; then
        echo "vulkan rig: the validation layer reported $(wc -l <"$VALIDATION_REPORT") message(s)" >&2
        exit $((status ? status : 1))
    fi
    exit "$status"
}
