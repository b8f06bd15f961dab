//! The cooperative matrices that a device offers in the shapes of CUDA's.

use crate::{adapter::Adapter, requirements::FeatureSet};
use ash::{khr, vk};
use std::ffi::{CStr, c_void};
use zluda_ptx::MatrixSupport;

pub const BFLOAT16_EXTENSION: &CStr = c"VK_KHR_shader_bfloat16";

/// That extension's first number in any enumeration.
const BFLOAT16_NUMBER: i32 = 1_000_141_000;

/// `VkPhysicalDeviceShaderBfloat16FeaturesKHR`, which is newer than `ash`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bfloat16Features {
    s_type: vk::StructureType,
    p_next: *mut c_void,
    pub shader_b_float16_type: vk::Bool32,
    shader_b_float16_dot_product: vk::Bool32,
    pub shader_b_float16_cooperative_matrix: vk::Bool32,
}

impl Default for Bfloat16Features {
    fn default() -> Self {
        Bfloat16Features {
            s_type: vk::StructureType::from_raw(BFLOAT16_NUMBER),
            p_next: std::ptr::null_mut(),
            shader_b_float16_type: vk::FALSE,
            shader_b_float16_dot_product: vk::FALSE,
            shader_b_float16_cooperative_matrix: vk::FALSE,
        }
    }
}

// SAFETY: it has Vulkan's layout, and extends that structure.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for Bfloat16Features {}

/// What is worth probing.
pub fn offered(adapter: &Adapter, enabled: &FeatureSet, is_nvidia: bool) -> MatrixSupport {
    use vk::ComponentTypeKHR as Type;
    if enabled.matrices.cooperative_matrix == vk::FALSE || enabled.v12.shader_float16 == vk::FALSE {
        return MatrixSupport::default();
    }
    let instance = &adapter.instance;
    let extension = khr::cooperative_matrix::Instance::new(instance.loader, &instance.raw);
    // SAFETY: the device is this instance's, and has the extension.
    let forms = unsafe { extension.get_physical_device_cooperative_matrix_properties(adapter.raw) };
    let forms = forms.unwrap_or_default();
    let has = |[columns, depth]: [u32; 2], left, right, sums| {
        forms.iter().any(|form| {
            (form.m_size, form.n_size, form.k_size) == (16, columns, depth)
                && [form.a_type, form.b_type, form.c_type, form.result_type]
                    == [left, right, sums, sums]
                && form.saturating_accumulation == vk::FALSE
                && form.scope == vk::ScopeKHR::SUBGROUP
        })
    };
    let (half, brain) = (Type::FLOAT16, Type::from_raw(BFLOAT16_NUMBER));
    let bytes = |left, right| {
        let sums = if [left, right] == [Type::UINT8; 2] {
            Type::UINT32
        } else {
            Type::SINT32
        };
        has([8, 32], left, right, sums) && has([16, 32], left, right, sums)
    };
    let signs = [Type::UINT8, Type::SINT8];
    MatrixSupport {
        half: has([8, 16], half, half, Type::FLOAT32),
        brain: enabled.bfloat16.shader_b_float16_cooperative_matrix != vk::FALSE
            && has([16, 16], brain, brain, Type::FLOAT32),
        half_into_half: has([8, 16], half, half, half),
        bytes: signs.map(|left| signs.map(|right| bytes(left, right))),
        // The generator goes beyond what Vulkan allows, so another driver might fault on the probe.
        tile_loads: is_nvidia && has([8, 16], half, half, Type::FLOAT32),
        ..MatrixSupport::default()
    }
}
