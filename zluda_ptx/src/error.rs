//! Why PTX was refused.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// Counted from 1, in the unit that holds the fault.
    pub line: usize,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Not PTX as the manual defines it.
    Invalid,
    /// Written for a later PTX version.
    UnsupportedVersion,
    /// PTX that may well be valid, but that we cannot compile.
    Unsupported,
    /// A symbol is missing or defined twice.
    Link,
}

/// A position in a unit's text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Location<'a> {
    pub text: &'a str,
    pub offset: usize,
}

impl Location<'_> {
    pub fn error(self, kind: ErrorKind, message: impl Into<String>) -> Error {
        let before = &self.text.as_bytes()[..self.offset];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Error {
            kind,
            line,
            message: message.into(),
        }
    }

    pub fn invalid(self, message: impl Into<String>) -> Error {
        self.error(ErrorKind::Invalid, message)
    }

    /// The statement that starts here, on one line and of bounded length.
    pub fn statement(self) -> String {
        let rest = self.text[self.offset..].chars();
        let statement: String = rest.take_while(|&c| c != ';').take(200).collect();
        statement.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
