//! A compiled shader.

use crate::adapter::{WARP_SIZE, Warps};
use crate::gpu::Gpu;
use ash::vk;
use std::sync::Arc;
use zluda_hal::{Error, Result};
use zluda_ptx::ir::Function;
use zluda_spirv::shader::{self, Features, Interface, Layout, Shader};

pub struct Pipeline {
    gpu: Arc<Gpu>,
    pub raw: vk::Pipeline,
    pub layout: Layout,
    pub interface: Interface,
}

impl Pipeline {
    /// Needs the compiler's stack.
    pub fn new(
        gpu: &Arc<Gpu>,
        function: &Function,
        features: &Features,
        layout: Layout,
    ) -> Result<Arc<Self>> {
        let shader = shader::generate(function, features, layout)
            .map_err(|error| Error::Unsupported(error.to_string()))?;
        // Compiling may take seconds, which is too long to hold submissions back. So it fills a
        // cache, and the pipeline that runs is loaded from that.
        let mut binary = Vec::new();
        if gpu.loads_code_alone {
            let cache = Cache::new(gpu, &[])?;
            Self::create(&cache, &shader, layout)?;
            binary = cache.contents()?;
        }
        let cache = Cache::new(gpu, &binary)?;
        let _alone = gpu.stop_submissions();
        Self::create(&cache, &shader, layout).map(Arc::new)
    }

    fn create(cache: &Cache, shader: &Shader, layout: Layout) -> Result<Self> {
        let gpu = cache.gpu;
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
            layout,
            interface: shader.interface,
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
