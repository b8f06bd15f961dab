//! Values that libraries keep with a context. Each copy of the CUDA runtime keeps its state here.

use parking_lot::RwLock;

struct Attachment {
    key: usize,
    value: usize,
    destructor: Box<dyn FnOnce() + Send + Sync>,
}

#[derive(Default)]
pub struct Attachments(RwLock<Vec<Attachment>>);

impl Attachments {
    /// The destructor runs if the value is still there when the context is destroyed or reset.
    pub fn insert(
        &self,
        key: usize,
        value: usize,
        destructor: impl FnOnce() + Send + Sync + 'static,
    ) {
        let mut all = self.0.write();
        all.retain(|attachment| attachment.key != key);
        all.push(Attachment {
            key,
            value,
            destructor: Box::new(destructor),
        });
    }

    pub fn get(&self, key: usize) -> Option<usize> {
        self.0
            .read()
            .iter()
            .find(|attachment| attachment.key == key)
            .map(|found| found.value)
    }

    pub fn remove(&self, key: usize) {
        self.0.write().retain(|attachment| attachment.key != key);
    }

    pub(super) fn release(&self) {
        let all = std::mem::take(&mut *self.0.write());
        for attachment in all {
            (attachment.destructor)();
        }
    }
}
