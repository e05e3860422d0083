//! Byte order marks, which editors and PowerShell put before a text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// `input` without its mark, and converted to UTF-8 if the mark is that of UTF-16.
pub fn decode(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(input)
}

pub fn read_to_string(file: impl AsRef<Path>) -> io::Result<String> {
    io::read_to_string(decode(File::open(file)?))
}

/// Removes only UTF-8's mark, from bytes that must not be converted.
pub(crate) fn strip(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_text_reads_the_same_however_an_editor_saved_it() {
        let marked = "\u{feff}pässword\r\n";
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        let plain = Vec::from("pässword\r\n");
        for saved in [plain, marked.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            let text = std::io::read_to_string(super::decode(&saved[..]));
            assert_eq!(text.unwrap(), "pässword\r\n");
        }
    }
}
