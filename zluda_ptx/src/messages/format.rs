//! Turns a record into text, with the C library formatting each conversion.

use std::ffi::{CStr, CString, c_char, c_int};

/// Bounds the text that one conversion's width or precision can ask for.
const MAX_CONVERSION_LENGTH: usize = 1 << 20;

pub struct Record {
    pub stream: u64,
    pub text: Vec<u8>,
    /// How many bytes of the buffer it took.
    pub size: usize,
}

/// The record that starts the bytes, if one does.
pub fn record(bytes: &[u8]) -> Option<Record> {
    let mut reader = Reader { bytes, position: 0 };
    let stream = reader.word().filter(|&stream| stream != 0)?;
    Some(Record {
        stream,
        text: reader.text()?,
        size: reader.position.next_multiple_of(8),
    })
}

struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Reader<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.position += 1;
        self.bytes.get(self.position - 1).copied()
    }

    fn word(&mut self) -> Option<u64> {
        let start = self.position.next_multiple_of(8);
        self.position = start + 8;
        Some(u64::from_le_bytes(*self.bytes.get(start..)?.first_chunk()?))
    }

    fn text(&mut self) -> Option<Vec<u8>> {
        let (mut text, mut conversion) = (Vec::new(), Vec::new());
        // This follows `runtime.ptx` in what it takes for a conversion.
        loop {
            match (self.byte()?, conversion.is_empty()) {
                (0, _) => return Some([text, conversion].concat()),
                (b'%', true) => conversion.push(b'%'),
                (byte, true) => text.push(byte),
                (b'%', false) => text.extend(conversion.drain(..).take(1)),
                (b'*', _) => match self.word()? as i32 {
                    // A negative precision counts as none.
                    ..0 if conversion.ends_with(b".") => conversion.truncate(conversion.len() - 1),
                    number => conversion.extend(number.to_string().bytes()),
                },
                (letter, _) if b"cdiouxXaAeEfFgGps".contains(&letter) => {
                    text.extend(self.convert(std::mem::take(&mut conversion), letter)?)
                }
                (byte, _) => conversion.push(byte),
            }
        }
    }

    fn convert(&mut self, mut conversion: Vec<u8>, letter: u8) -> Option<Vec<u8>> {
        let value = self.word()?;
        let mut string = c"(null)";
        if letter == b's' && value != 0 {
            string = CStr::from_bytes_until_nul(self.bytes.get(self.position..)?).ok()?;
            self.position += string.count_bytes() + 1;
        }
        let is_integer = b"diouxX".contains(&letter);
        let flags = conversion[1..]
            .iter()
            .take_while(|byte| b"-+ #.0123456789".contains(byte))
            .count();
        let size = conversion.split_off(1 + flags);
        if !matches!(
            &size[..],
            b"" | b"h" | b"hh" | b"l" | b"ll" | b"L" | b"j" | b"z" | b"t"
        ) {
            return Some([conversion, size, vec![letter]].concat());
        }
        conversion.extend(size.iter().filter(|_| is_integer).chain([&letter]));
        let conversion = CString::new(conversion).ok()?;
        let print = |to: *mut c_char, room: usize| -> c_int {
            let format = conversion.as_ptr();
            // SAFETY: the format is one conversion, which takes just the argument given, and
            // `to` has `room` bytes.
            unsafe {
                match letter {
                    b's' => libc::snprintf(to, room, format, string.as_ptr()),
                    _ if is_integer || b"cp".contains(&letter) => {
                        libc::snprintf(to, room, format, value)
                    }
                    _ => libc::snprintf(to, room, format, f64::from_bits(value)),
                }
            }
        };
        let length = usize::try_from(print(std::ptr::null_mut(), 0))
            .unwrap_or(0)
            .min(MAX_CONVERSION_LENGTH);
        let mut text = vec![0; length + 1];
        print(text.as_mut_ptr().cast(), text.len());
        text.truncate(length);
        Some(text)
    }
}
