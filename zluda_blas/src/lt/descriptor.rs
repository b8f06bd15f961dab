//! A descriptor is the values of its attributes, one after another. Programs can keep one in their own
//! memory, so each kind fits the smallest structure that `cublasLt.h` has had for it.

use crate::{
    abi::{Argument, Pointer},
    error::*,
};
use std::marker::PhantomData;

/// An attribute's number, size in bytes and default.
pub type Attribute = (i32, usize, i64);

pub trait Kind {
    const ATTRIBUTES: &[Attribute];
}

type Storage = [u64; 32];

pub struct Descriptor<K>(Pointer, PhantomData<K>);

impl<K> Argument for Descriptor<K> {
    type C = Pointer;
    type Value = Self;

    fn check(pointer: Pointer) -> Result<Self> {
        pointer.non_null().map(|_| Descriptor(pointer, PhantomData))
    }
}

impl<K: Kind> Descriptor<K> {
    /// Every attribute, and where its value is.
    fn fields(&self) -> impl Iterator<Item = (Attribute, Pointer)> {
        let step = |next: &mut Pointer, &attribute: &Attribute| {
            Some((attribute, std::mem::replace(next, next.plus(attribute.1))))
        };
        K::ATTRIBUTES.iter().scan(self.0, step)
    }

    fn field(&self, number: i32) -> Result<(usize, Pointer)> {
        let found = self.fields().find(|((other, ..), _)| *other == number);
        found
            .map(|((_, size, _), field)| (size, field))
            .ok_or(Error::Invalid("there is no such attribute"))
    }

    /// The bytes of a new one, with the defaults but for some attributes.
    fn initial(values: &[(i32, i64)]) -> Vec<u8> {
        let bytes = |&(number, size, default): &Attribute| {
            let value = values
                .iter()
                .find(|it| it.0 == number)
                .map_or(default, |it| it.1);
            value.to_le_bytes().into_iter().take(size)
        };
        K::ATTRIBUTES.iter().flat_map(bytes).collect()
    }

    pub fn initialize(&self, room: usize, values: &[(i32, i64)]) -> Result {
        let bytes = Self::initial(values);
        require(bytes.len() <= room, "the descriptor is too small")?;
        self.0.write(&bytes)
    }

    pub fn create(out: Pointer, values: &[(i32, i64)]) -> Result {
        let (mut bytes, mut storage) = (Self::initial(values), Storage::default());
        bytes.resize(size_of::<Storage>(), 0);
        storage
            .iter_mut()
            .zip(bytes.as_chunks().0)
            .for_each(|(word, &bytes)| *word = u64::from_ne_bytes(bytes));
        out.create(storage)
    }

    /// Narrow values are signed.
    pub fn get(&self, number: i32) -> Result<i64> {
        let ((size, field), mut bytes) = (self.field(number)?, [0; 8]);
        field.read(&mut bytes[8 - size..])?;
        Ok(i64::from_le_bytes(bytes) >> (64 - 8 * size))
    }

    pub fn has_defaults(&self, numbers: &[i32]) -> bool {
        let mut attributes = K::ATTRIBUTES.iter().filter(|it| numbers.contains(&it.0));
        attributes.all(|&(number, _, default)| self.get(number).is_ok_and(|value| value == default))
    }

    pub fn set_from(&self, number: i32, value: Pointer, value_size: usize) -> Result {
        let ((size, field), mut bytes) = (self.field(number)?, [0; 8]);
        require(value_size == size, "the value has the wrong size")?;
        value.read(&mut bytes[..size])?;
        field.write(&bytes[..size])
    }

    /// With no room for the value, it gives only the size.
    pub fn copy_to(&self, number: i32, value: Pointer, room: usize, written: Pointer) -> Result {
        let (size, _) = self.field(number)?;
        if room != 0 {
            require(room == size, "the value has the wrong size")?;
            value.write(&self.get(number)?.to_le_bytes()[..size])?;
        }
        if room == 0 || written.non_null().is_ok() {
            written.set(size)
        } else {
            Ok(())
        }
    }
}

exports! {
    cublasLtMatrixLayoutDestroy, cublasLtMatmulDescDestroy, cublasLtMatmulPreferenceDestroy; (descriptor: Pointer) {
        // SAFETY: the program gives up a descriptor that it has created.
        unsafe { descriptor.destroy::<Storage>() };
        Ok(())
    }
}
