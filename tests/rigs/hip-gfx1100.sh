# The HIP backend on two stand-ins for a Radeon RX 7900, which has waves of 32 lanes.
export KFD_GPUS=gfx1100,gfx1100
# shellcheck source=/dev/null
source "$rigs/hip-common"
