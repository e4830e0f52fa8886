//! What makes a list of offsets valid.

use super::Offset;

/// Why offsets do not cut a list of items into segments.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum OffsetsError {
    #[error("there are no offsets; even an empty list has one, 0")]
    Missing,
    #[error("the first offset is {0}, not 0")]
    First(u64),
    #[error("offset {index} is {offset}, less than the {before} before it")]
    Falling { index: usize, offset: u64, before: u64 },
    #[error("the last offset is {offset}, but there are {items} items")]
    Last { offset: u64, items: usize },
}

/// Fails unless `offsets` rise from 0 to `items`. Neighbours may be equal.
pub fn check_offsets<I: Offset>(offsets: &[I], items: usize) -> Result<(), OffsetsError> {
    let (&first, &last) = offsets.first().zip(offsets.last()).ok_or(OffsetsError::Missing)?;
    let (first, last) = (first.into(), last.into());
    if first != 0 {
        return Err(OffsetsError::First(first));
    }
    if let Some(at) = offsets.windows(2).position(|pair| pair[1] < pair[0]) {
        let (index, before) = (at + 1, offsets[at].into());
        return Err(OffsetsError::Falling { index, offset: offsets[index].into(), before });
    }
    if last as usize != items {
        return Err(OffsetsError::Last { offset: last, items });
    }
    Ok(())
}
