//! Reads the corpus, whose layout `main.rs` gives.

use std::sync::LazyLock;

const FILE: &[u8] = include_bytes!("../fixtures/v1/corpus.bin");

pub struct Case {
    pub seed: u64,
    /// How many agents the crowd has, or 0 for a lone agent.
    pub crowd: u64,
    pub frames_before: u64,
    pub frames_after: u64,
    pub bytecode: Vec<u8>,
    /// Empty if nothing is attached.
    pub guest: Vec<u8>,
    pub save: Vec<u8>,
    pub checksum: u64,
    pub hash_before: u64,
    pub hash_after: u64,
}

pub fn cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let data = unpack(Reader(FILE));
        let mut reader = Reader(&data);
        std::iter::from_fn(|| (!reader.0.is_empty()).then(|| reader.case())).collect()
    });
    &CASES
}

fn unpack(mut file: Reader<'_>) -> Vec<u8> {
    let mut data = Vec::new();
    while !file.0.is_empty() {
        data.extend(file.bytes());
        let (count, distance) = (file.number(), file.number() as usize);
        (0..count).for_each(|_| data.push(data[data.len() - distance]));
    }
    data
}

/// The bytes that are yet to be read.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn case(&mut self) -> Case {
        Case {
            seed: self.number(),
            crowd: self.number(),
            frames_before: self.number(),
            frames_after: self.number(),
            bytecode: self.bytes(),
            guest: self.bytes(),
            save: self.bytes(),
            checksum: self.number(),
            hash_before: self.number(),
            hash_after: self.number(),
        }
    }

    fn number(&mut self) -> u64 {
        let last = self.0.iter().position(|byte| byte & 0x80 == 0).expect("a number ends");
        let digits = self.0.split_off(..=last).unwrap();
        digits.iter().rev().fold(0, |number, digit| number << 7 | u64::from(digit & 0x7f))
    }

    fn bytes(&mut self) -> Vec<u8> {
        let length = self.number() as usize;
        self.0.split_off(..length).expect("the bytes are all there").into()
    }
}
