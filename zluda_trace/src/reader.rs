//! Reads a log's records in order.

use crate::{LENGTH_SIZE, MAGIC, Record, VERSION};
use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

pub struct Reader {
    file: BufReader<File>,
    bytes: Vec<u8>,
}

impl Reader {
    pub fn open(log: &Path) -> io::Result<Self> {
        let mut reader = Self {
            file: BufReader::new(File::open(log)?),
            bytes: Vec::new(),
        };
        if reader.read(MAGIC.len())? != MAGIC {
            return Err(io::Error::other("it is not the log of a trace"));
        }
        match reader.number()? {
            VERSION => Ok(reader),
            other => Err(io::Error::other(format!(
                "its format is version {other}, and this release reads version {VERSION}"
            ))),
        }
    }

    /// `None` at the end.
    pub fn record(&mut self) -> io::Result<Option<Record>> {
        let length = self.number()? as usize;
        if length == 0 {
            return Ok(None);
        }
        let record = postcard::from_bytes(self.read(length)?);
        record
            .map_err(|_| io::Error::other("it is damaged or cut short"))
            .map(Some)
    }

    /// 0 at the end of the file.
    fn number(&mut self) -> io::Result<u32> {
        let bytes = self.read(LENGTH_SIZE)?;
        Ok(bytes.try_into().map_or(0, u32::from_le_bytes))
    }

    /// Gives fewer bytes at the end of the file.
    fn read(&mut self, length: usize) -> io::Result<&[u8]> {
        self.bytes.clear();
        (self.file.by_ref().take(length as u64)).read_to_end(&mut self.bytes)?;
        Ok(&self.bytes)
    }
}

#[cfg(test)]
mod tests {
    use crate::*;

    #[test]
    fn records_of_any_size_come_back_in_order() {
        let name = format!("zluda-trace-test-{}", std::process::id());
        let folder = Folder(std::env::temp_dir().join(name));
        let sizes = || (0..3000).chain([20 << 20, 1]);
        let mut writer = Writer::create(&folder, Process::default()).unwrap();
        for size in sizes() {
            let call = Record::Call {
                thread: 1,
                time: 2,
                function: 3,
                arguments: vec![Value::Bytes(vec![7; size])],
            };
            writer.append(&call).unwrap();
        }
        let mut reader = Reader::open(&folder.logs().unwrap()[0]).unwrap();
        std::fs::remove_dir_all(folder.0).unwrap();
        assert!(matches!(reader.record(), Ok(Some(Record::Process(_)))));
        for size in sizes() {
            let Ok(Some(Record::Call { arguments, .. })) = reader.record() else {
                panic!("the record of {size} bytes is missing");
            };
            assert!(matches!(&arguments[..], [Value::Bytes(bytes)] if *bytes == vec![7; size]));
        }
        assert!(matches!(reader.record(), Ok(None)));
    }
}
