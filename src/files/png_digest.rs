//! Tells that a golden PNG holds exactly an image's texels, without decoding it.
//!
//! Decoding is most of the time that a large golden check takes. So `--bless` ends the file with a
//! private chunk, which other programs ignore. It holds one hash of the texels *and* of every byte
//! of the file before it. A file that has been edited no longer fits its hash, even if the chunk
//! was kept, and is decoded like any other.

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::model::{Origin, Pixels};

/// The chunk's length and type. By the case of its letters, it is ancillary, private and not to be
/// copied by an editor (PNG, third edition, section 5.4).
const START: &[u8] = b"\0\0\0\x10glAS";

/// The chunk that ends every PNG.
const END: &[u8] = b"\0\0\0\0IEND\xAE\x42\x60\x82";

#[derive(Debug)]
pub struct PngDigest {
    of_file: u128,
    stated: [u8; 16],
}

impl PngDigest {
    /// `None` for a file that has no digest.
    pub fn read(file: &[u8]) -> Option<Self> {
        let (rest, _checksum) = file.strip_suffix(END)?.split_last_chunk::<4>()?;
        let (rest, stated) = rest.split_last_chunk()?;
        Some(Self {
            of_file: xxh3_128(rest.strip_suffix(START)?),
            stated: *stated,
        })
    }

    /// `file` must decode to exactly these texels.
    pub fn append(file: &mut Vec<u8>, pixels: &Pixels, origin: Origin) {
        let Some(rest) = file.strip_suffix(END) else {
            return;
        };
        let chunk = [START, &combined(xxh3_128(rest), pixels, origin)].concat();
        let checksum = crc32fast::hash(&chunk[4..]).to_be_bytes();
        file.truncate(rest.len());
        file.extend([&chunk, &checksum[..], END].concat());
    }

    pub fn is_of(&self, pixels: &Pixels, origin: Origin) -> bool {
        combined(self.of_file, pixels, origin) == self.stated
    }
}

fn combined(of_file: u128, pixels: &Pixels, origin: Origin) -> [u8; 16] {
    let mut hash = Xxh3::new();
    hash.update(&of_file.to_le_bytes());
    hash.update(format!("{} {:?} {origin:?}", pixels.format, pixels.size).as_bytes());
    hash.update(&pixels.bytes);
    hash.digest128().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::picture;
    use crate::model::Format;

    const ORIGIN: Origin = Origin::BottomLeft;

    fn ramp(last: f64) -> Pixels {
        Pixels::from_fn(Format::Rgba8, [4, 2, 1], |[x, y, _]| {
            [
                f64::from(x) / 3.0,
                f64::from(y),
                0.0,
                if x + y == 4 { last } else { 1.0 },
            ]
        })
    }

    fn file_with_digest(pixels: &Pixels) -> Vec<u8> {
        let mut file = picture::encode_golden_png(pixels, ORIGIN).unwrap();
        assert!(PngDigest::read(&file).is_none());
        PngDigest::append(&mut file, pixels, ORIGIN);
        file
    }

    #[test]
    fn it_fits_only_the_same_texels_in_the_same_arrangement() {
        let digest = PngDigest::read(&file_with_digest(&ramp(1.0))).unwrap();
        assert!(digest.is_of(&ramp(1.0), ORIGIN));
        assert!(!digest.is_of(&ramp(1.0), Origin::TopLeft));
        let (size, format) = ([2, 4, 1], Format::Rgba8ui);
        for other in [
            ramp(0.99),
            Pixels { size, ..ramp(1.0) },
            Pixels {
                format,
                ..ramp(1.0)
            },
        ] {
            assert!(!digest.is_of(&other, ORIGIN));
        }
    }

    #[test]
    fn no_change_to_the_picture_in_the_file_keeps_it() {
        let file = file_with_digest(&ramp(1.0));
        for index in 0..file.len() - END.len() - 4 {
            let mut edited = file.clone();
            edited[index] ^= 1;
            let digest = PngDigest::read(&edited);
            assert!(
                !digest.is_some_and(|digest| digest.is_of(&ramp(1.0), ORIGIN)),
                "{index}"
            );
        }
    }
}
