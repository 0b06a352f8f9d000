//! A hash, and random numbers and values that follow from it. They are written out here because a
//! library's could change, and the corpus cannot.

use bt_vm::{Duration, Handle, Value, Vec3};

/// The string literals that every program of the corpus has.
const STRINGS: [&str; 3] = ["", "north", "south"];

/// 64-bit FNV-1a.
pub fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |sum, byte| {
        (sum ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

pub struct Dice(u64);

impl Dice {
    /// Dice that depend on all of these numbers and on nothing else.
    pub fn of(numbers: &[u64]) -> Self {
        numbers.iter().fold(Self(0), |mut dice, number| Self(dice.next() ^ number))
    }

    /// SplitMix64.
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.next() % bound
    }

    pub fn chance(&mut self, percent: u64) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// A value of a type that is spelled as in a leaf's signature: `float?`, `Mood{calm, wary}`.
    /// Most are small, like the programs' constants, and a few are extreme.
    pub fn value(&mut self, ty: &str) -> Value {
        if ty.ends_with('?') && self.chance(25) {
            return Value::None;
        }
        let is_extreme = self.chance(8);
        match ty.trim_end_matches('?') {
            "bool" => Value::Bool(self.chance(50)),
            "int" if is_extreme => Value::Int(self.pick(&[i32::MIN, i32::MAX, 16_777_217, 50, -7])),
            "int" => Value::Int(self.below(6) as i32 - 1),
            "float" => Value::Float(self.float()),
            "duration" if is_extreme => {
                Value::Duration(Duration::from_nanos(self.pick(&[i64::MIN, i64::MAX, 1, -3])))
            }
            "duration" => Value::Duration(Duration::from_millis(self.below(9) as i64 * 100)),
            "vec3" => Value::Vec3(Vec3::new(self.float(), self.float(), self.float())),
            "handle" if is_extreme => Value::Handle(Handle(self.pick(&[u64::MAX, 1 << 32]))),
            "handle" => Value::Handle(Handle(self.below(3))),
            "string" => Value::String(self.pick(&STRINGS).into()),
            enumeration => {
                let (_, names) = enumeration.trim_end_matches('}').split_once('{').unwrap();
                Value::Enum(self.pick(&names.split(", ").collect::<Vec<_>>()).into())
            }
        }
    }

    fn float(&mut self) -> f32 {
        match self.chance(8) {
            true => self.pick(&[f32::NAN, f32::INFINITY, -f32::INFINITY, -0.0, 1e20, 1e-45, 0.1]),
            false => (self.below(7) as f32 - 1.0) / 4.0,
        }
    }
}
