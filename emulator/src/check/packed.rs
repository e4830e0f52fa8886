//! Records in about a byte each, for the pages that a launch seems to be done with.
//!
//! Neighbouring cells are mostly touched by neighbouring threads or instructions, so the steps from
//! one record to the next take few values.

use rustc_hash::FxHashMap;

/// The code of a step that is spelled out, where it first occurs or if no code was left for it.
const SPELLED: u8 = u8::MAX;

#[derive(Default)]
pub(super) struct Packed {
    /// For each word, which of the spelled steps leads to it.
    codes: Vec<u8>,
    spelled: Vec<u64>,
}

impl Packed {
    /// `None` unless that at least halves their size.
    pub fn new(words: impl ExactSizeIterator<Item = u64>) -> Option<Packed> {
        let (mut codes, mut spelled) = (Vec::with_capacity(words.len()), Vec::new());
        let (mut known, mut last) = (FxHashMap::default(), 0);
        for word in words {
            let step = word.wrapping_sub(std::mem::replace(&mut last, word));
            codes.push(known.get(&step).copied().unwrap_or_else(|| {
                known.extend(
                    u8::try_from(spelled.len())
                        .ok()
                        .filter(|&code| code != SPELLED)
                        .map(|code| (step, code)),
                );
                spelled.push(step);
                SPELLED
            }));
        }
        spelled.shrink_to_fit();
        (8 * spelled.len() <= 3 * codes.len()).then_some(Packed { codes, spelled })
    }

    pub fn words(&self) -> impl Iterator<Item = u64> {
        let (mut next_spelled, mut word) = (0, 0u64);
        self.codes.iter().map(move |&code| {
            let index = if code == SPELLED { next_spelled } else { code.into() };
            next_spelled += usize::from(code == SPELLED);
            word = word.wrapping_add(self.spelled[index]);
            word
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Packed;

    #[test]
    fn regular_words_come_back_and_random_ones_are_left_alone() {
        let mut random = fastrand::Rng::with_seed(1);
        // Enough odd ones to use up the codes.
        let regular = (0..2048u64).map(|i| if i % 9 == 0 { random.u64(..) } else { i / 4 * 16 });
        let regular: Vec<u64> = regular.collect();
        let packed = Packed::new(regular.iter().copied()).unwrap();
        assert!(packed.spelled.len() > 256 && packed.words().eq(regular));
        assert!(Packed::new((0..2048).map(|_| random.u64(..))).is_none());
    }
}
