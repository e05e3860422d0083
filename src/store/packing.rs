//! Compressing parts. One byte in front of each says whether base64 was taken off first.

use std::sync::LazyLock;

use base64::Engine;
use zstd::bulk::{Compressor, Decompressor};
use zstd::dict::{DecoderDictionary, EncoderDictionary};

use super::recipe::Part;
use super::sql::json_text;
use crate::release::base64;
use crate::seal::Tampered;

const PLAIN: u8 = 0;
const BASE64: u8 = 1;

/// Most parts are too small to repeat themselves, so they are compressed against text that charts
/// and manifests tend to hold, as it is and as a JSON string spells it. It is part of the format:
/// other text needs other values of the first byte.
static DICTIONARY: LazyLock<String> = LazyLock::new(|| {
    let text = include_str!("dictionary.txt");
    json_text(&text) + text
});
static FOR_PACKING: LazyLock<EncoderDictionary> = LazyLock::new(|| {
    EncoderDictionary::copy(DICTIONARY.as_bytes(), zstd::DEFAULT_COMPRESSION_LEVEL)
});
static FOR_UNPACKING: LazyLock<DecoderDictionary> =
    LazyLock::new(|| DecoderDictionary::copy(DICTIONARY.as_bytes()));

pub struct Packer(Compressor<'static>);

impl Packer {
    pub fn new() -> Self {
        Self(
            Compressor::with_prepared_dictionary(&FOR_PACKING)
                .expect("a new context takes a dictionary"),
        )
    }

    pub fn pack_part(&mut self, part: &Part) -> Vec<u8> {
        // The decoder accepts only canonical base64, so encoding gives the same text back.
        match part.is_base64.then(|| base64().decode(part.bytes)) {
            Some(Ok(decoded)) => self.pack_as(BASE64, &decoded),
            _ => self.pack(part.bytes),
        }
    }

    pub fn pack(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.pack_as(PLAIN, bytes)
    }

    fn pack_as(&mut self, form: u8, bytes: &[u8]) -> Vec<u8> {
        let compressed = self.0.compress(bytes).expect("zstd sizes its own buffer");
        [&[form], compressed.as_slice()].concat()
    }
}

pub struct Unpacker(Decompressor<'static>);

impl Unpacker {
    pub fn new() -> Self {
        Self(
            Decompressor::with_prepared_dictionary(&FOR_UNPACKING)
                .expect("a new context takes a dictionary"),
        )
    }

    pub fn unpack(&mut self, packed: &[u8]) -> Result<Vec<u8>, Tampered> {
        let (&form, compressed) = packed.split_first().ok_or(Tampered)?;
        let size =
            zstd::zstd_safe::get_frame_content_size(compressed).ok().flatten().ok_or(Tampered)?;
        let bytes = self.0.decompress(compressed, size as usize).map_err(|_| Tampered)?;
        Ok(if form == BASE64 { base64().encode(bytes).into_bytes() } else { bytes })
    }
}
