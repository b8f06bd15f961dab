//! A launch that is kept for later.

use crate::{
    Error, Handle, Result,
    context::Context,
    launch::{self, Arguments, Order, Shape},
    module::{Function, Kernel},
    stream::Stream,
    unsupported,
};
use cuda_types::CUlaunchAttributeID as Id;
use std::sync::Arc;
use zluda_hal::Recorder;

/// The bytes of `CUlaunchAttributeValue`.
type Value = [u8; 64];

#[derive(Clone)]
pub struct KernelCall {
    pub function: Arc<Function>,
    /// Null unless the program named a library's kernel.
    pub kernel: Handle,
    pub shape: Shape,
    arguments: Arc<Kept>,
    /// Hints that change nothing.
    attributes: Vec<(Id, Value)>,
}

struct Kept {
    bytes: Vec<u8>,
    /// The address of each argument, for programs that ask.
    addresses: Vec<usize>,
}

impl KernelCall {
    /// `handle` is a function of the context, or a library's kernel.
    pub fn new(
        context: &Arc<Context>,
        handle: Handle,
        shape: Shape,
        arguments: Arguments,
    ) -> Result<Self> {
        let function = Function::find_in(context, handle)?;
        let shape = launch::check_shape(&function, shape)?;
        function.load()?;
        let signature = function.describe().signature();
        let mut bytes = vec![0; signature.params_size as usize];
        launch::pack(&mut bytes, signature, arguments)?;
        let addresses = signature.params.iter();
        let addresses = addresses
            .map(|param| bytes.as_ptr() as usize + param.offset as usize)
            .collect();
        Ok(Self {
            function,
            kernel: Kernel::find(handle).map_or(Handle::NULL, |_| handle),
            shape,
            arguments: Arc::new(Kept { bytes, addresses }),
            attributes: Vec::new(),
        })
    }

    /// They stay valid until the node's parameters change.
    pub fn argument_addresses(&self) -> &[usize] {
        &self.arguments.addresses
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.function, &other.function)
            && self.shape == other.shape
            && self.arguments.bytes == other.arguments.bytes
    }

    /// The leading bytes of the value, as many as the attribute has.
    pub fn attribute(&self, id: Id) -> Result<Vec<u8>> {
        let mut value = [0; _];
        match self.attributes.iter().find(|known| known.0 == id) {
            Some(known) => value = known.1,
            None if id == Id::COOPERATIVE => value[0] = self.shape.cooperative.into(),
            None if id == Id::PREFERRED_SHARED_MEMORY_CARVEOUT => value.fill(0xff),
            None => {}
        }
        Ok(value[..Self::attribute_size(id)?].into())
    }

    pub fn attribute_size(id: Id) -> Result<usize> {
        Ok(match id {
            Id::ACCESS_POLICY_WINDOW => size_of::<cuda_types::CUaccessPolicyWindow>(),
            Id::CLUSTER_DIMENSION | Id::PREFERRED_CLUSTER_DIMENSION => 12,
            Id::MEM_SYNC_DOMAIN_MAP => 2,
            Id::COOPERATIVE
            | Id::CLUSTER_SCHEDULING_POLICY_PREFERENCE
            | Id::PRIORITY
            | Id::MEM_SYNC_DOMAIN
            | Id::DEVICE_UPDATABLE_KERNEL_NODE
            | Id::PREFERRED_SHARED_MEMORY_CARVEOUT
            | Id::NVLINK_UTIL_CENTRIC_SCHEDULING
            | Id::PORTABLE_CLUSTER_SIZE_MODE => 4,
            _ => return Err(Error::INVALID_VALUE),
        })
    }

    pub fn with_attribute(mut self, id: Id, bytes: &[u8]) -> Result<Self> {
        let mut value: Value = [0; _];
        value[..bytes.len()].copy_from_slice(bytes);
        let largest = value
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_ne_bytes(word))
            .max();
        match id {
            Id::COOPERATIVE => self.shape.cooperative = largest > Some(0),
            Id::CLUSTER_DIMENSION if largest > Some(1) => {
                return Err(unsupported("a thread block cluster"));
            }
            Id::DEVICE_UPDATABLE_KERNEL_NODE if largest > Some(0) => {
                return Err(unsupported("a device-updatable kernel node"));
            }
            _ => {
                self.attributes.retain(|known| known.0 != id);
                self.attributes.push((id, value));
            }
        }
        launch::check_shape(&self.function, self.shape).map(|_| self)
    }

    pub fn with_attributes_of(mut self, other: &Self) -> Result<Self> {
        self.attributes.clone_from(&other.attributes);
        self.with_attribute(Id::COOPERATIVE, &[other.shape.cooperative.into()])
    }

    pub(super) fn record(&self, recorder: &mut dyn Recorder, order: Order) -> Result<bool> {
        self.function.module.check_loaded()?;
        let arguments = &self.arguments.bytes;
        launch::record(recorder, &self.function, self.shape, arguments, order)
    }

    /// Gives the launch's count.
    pub(super) fn run(&self, stream: &Stream, order: Order) -> Result<u64> {
        self.function.module.check_loaded()?;
        launch::submit(
            stream,
            &self.function,
            self.shape,
            Arguments::Packed(&self.arguments.bytes),
            order,
        )
    }
}
