# The HIP backend on two linked stand-ins for an Instinct MI300, which has waves of 64 lanes.
export KFD_GPUS=gfx942,gfx942
# shellcheck source=/dev/null
source "$rigs/hip-common"
