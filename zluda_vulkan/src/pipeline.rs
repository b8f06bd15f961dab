//! A compiled shader.

use crate::adapter::Warps;
use crate::{
    gpu::Gpu,
    twins::{Fixed, Twins},
};
use ash::vk;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use zluda_hal::limits::WARP_SIZE;
use zluda_hal::{Error, Result};
use zluda_ptx::ir::{Function, Statement, walk};
use zluda_ptx::parameters::{self, Integer};
use zluda_spirv::shader::{self, Features, Interface, Layout, Shader};

/// A thread gets through so many statements in microseconds.
const BRIEF_LENGTH: usize = 1000;
/// The driver compiles so many well within the time that the process's exit waits for it.
const QUICK_LENGTH: usize = 5000;

/// What a kernel's code shows of how it runs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Nature {
    /// It has no loop, and a thread is sure to finish within microseconds.
    pub is_brief: bool,
    /// It may wait for what another kernel does.
    pub may_wait: bool,
    pub compiles_quickly: bool,
    pub integers: Vec<Integer>,
}

impl Nature {
    fn of(function: &Function) -> Self {
        let (mut length, mut repeats) = (0, false);
        walk(&function.body, &mut |statement| {
            length += 1;
            repeats |= matches!(statement, Statement::Loop(_));
        });
        Nature {
            is_brief: length <= BRIEF_LENGTH && !repeats && function.callees.is_empty(),
            may_wait: function.blocks_may_wait(),
            compiles_quickly: length <= QUICK_LENGTH,
            integers: parameters::integers(function),
        }
    }
}

/// What a pipeline is made from, as the disk cache keeps it.
#[derive(Serialize, Deserialize)]
pub struct Compiled {
    shader: Shader,
    layout: Layout,
    nature: Nature,
    /// The contents of a pipeline cache, or nothing.
    binary: Vec<u8>,
}

impl Compiled {
    /// Needs the compiler's stack.
    pub fn new(
        gpu: &Arc<Gpu>,
        function: &Function,
        fixed: &Fixed,
        features: &Features,
        layout: Layout,
    ) -> Result<Self> {
        let shader = shader::generate_for(function, fixed, features, layout)
            .map_err(|error| Error::Unsupported(error.to_string()))?;
        let mut compiled = Compiled {
            shader,
            layout,
            nature: Nature::of(function),
            binary: Vec::new(),
        };
        // Compiling may take seconds, which is too long for `Gpu::load_code` to hold all queues back.
        if gpu.needs_nudges() {
            let cache = Cache::new(gpu, &[])?;
            Pipeline::create(&cache, &compiled)?;
            compiled.binary = cache.contents()?;
        }
        Ok(compiled)
    }

    /// Needs the compiler's stack.
    pub fn load(&self, gpu: &Arc<Gpu>) -> Result<Pipeline> {
        let cache = Cache::new(gpu, &self.binary)?;
        gpu.load_code(|| Pipeline::create(&cache, self))
    }
}

pub struct Pipeline {
    gpu: Arc<Gpu>,
    pub raw: vk::Pipeline,
    pub layout: Layout,
    pub interface: Interface,
    pub nature: Nature,
    pub twins: Option<Arc<Twins>>,
}

impl Pipeline {
    /// Needs the compiler's stack.
    pub fn new(
        gpu: &Arc<Gpu>,
        function: &Function,
        features: &Features,
        layout: Layout,
    ) -> Result<Arc<Self>> {
        let compiled = Compiled::new(gpu, function, &[], features, layout)?;
        compiled.load(gpu).map(Arc::new)
    }

    fn create(cache: &Cache, compiled: &Compiled) -> Result<Self> {
        let (gpu, shader) = (cache.gpu, &compiled.shader);
        let info = vk::ShaderModuleCreateInfo::default().code(&shader.words);
        // SAFETY: the generator makes valid SPIR-V that needs only enabled features.
        let module = gpu.call(|device| unsafe { device.create_shader_module(&info, None) })?;

        let mut warp_size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
            .required_subgroup_size(WARP_SIZE);
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(shader::ENTRY_POINT);
        if gpu.warps == Warps::OnRequest {
            stage = stage.push_next(&mut warp_size);
        }
        let info = [vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(gpu.layout)];
        let created = gpu.call(|device| {
            // SAFETY: as above.
            unsafe { device.create_compute_pipelines(cache.raw, &info, None) }
                .map_err(|failed| failed.1)
        });
        // SAFETY: a pipeline does not need its module.
        gpu.destroy(|device| unsafe { device.destroy_shader_module(module, None) });
        let created = created.map_err(|error| match error {
            Error::Backend(reason) => Error::Compile(reason),
            other => other,
        })?;
        Ok(Pipeline {
            gpu: gpu.clone(),
            raw: created[0],
            layout: compiled.layout,
            interface: shader.interface,
            nature: compiled.nature.clone(),
            twins: None,
        })
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: queued work holds a reference, so there is none.
        self.gpu
            .destroy(|device| unsafe { device.destroy_pipeline(self.raw, None) });
    }
}

/// Carries one pipeline's machine code out of the driver, or into it.
struct Cache<'a> {
    gpu: &'a Arc<Gpu>,
    raw: vk::PipelineCache,
}

impl<'a> Cache<'a> {
    fn new(gpu: &'a Arc<Gpu>, contents: &[u8]) -> Result<Self> {
        let info = vk::PipelineCacheCreateInfo::default().initial_data(contents);
        // SAFETY: the contents are empty, or came from this driver.
        let raw = gpu.call(|device| unsafe { device.create_pipeline_cache(&info, None) })?;
        Ok(Cache { gpu, raw })
    }

    fn contents(&self) -> Result<Vec<u8>> {
        // SAFETY: the cache is this device's.
        (self.gpu).call(|device| unsafe { device.get_pipeline_cache_data(self.raw) })
    }
}

impl Drop for Cache<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its cache.
        self.gpu
            .destroy(|device| unsafe { device.destroy_pipeline_cache(self.raw, None) });
    }
}
