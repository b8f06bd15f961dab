//! Takes modifiers off the current instruction. Any that is left over fails it.

use super::*;
use std::str::FromStr;
use syntax::Scalar;

impl<'a> Lowerer<'a> {
    /// Takes the first modifier that `parse` understands.
    pub(super) fn take_with<T>(&mut self, parse: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, parsed) = self
            .modifiers
            .iter()
            .enumerate()
            .find_map(|(index, text)| Some((index, parse(text)?)))?;
        self.modifiers.remove(index);
        Some(parsed)
    }

    pub(super) fn take<T: FromStr>(&mut self) -> Option<T> {
        self.take_with(|text| text.parse().ok())
    }

    pub(super) fn take_any(&mut self, words: &[&str]) -> Option<&'a str> {
        self.take_with(|text| words.contains(&text).then_some(text))
    }

    pub(super) fn require_any(&mut self, words: &[&str]) -> Result<&'a str> {
        self.take_any(words).map_or_else(|| self.unsupported(), Ok)
    }

    pub(super) fn flag(&mut self, word: &str) -> bool {
        self.take_any(&[word]).is_some()
    }

    pub(super) fn take_type(&mut self) -> Result<Scalar> {
        match self.take() {
            Some(Scalar::B128) => self.unsupported(),
            Some(ty) => Ok(ty),
            // Packed and 8-bit float types are spelt with a second letter or an `x`.
            None if self.modifiers.iter().any(|text| text.contains(['x', 'm'])) => {
                self.unsupported()
            }
            None => self.invalid("no valid type is named"),
        }
    }

    pub(super) fn take_integer_type(&mut self) -> Result<Scalar> {
        let ty = self.take_type()?;
        if ty.is_integer() {
            Ok(ty)
        } else {
            self.invalid("expected an integer type")
        }
    }

    pub(super) fn no_modifiers_left(&self) -> Result<()> {
        match self.modifiers.first() {
            Some(left) => Err(self.error(
                ErrorKind::Unsupported,
                &format!("`.{left}` is not supported here"),
            )),
            None => Ok(()),
        }
    }
}
