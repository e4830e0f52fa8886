//! Lays a matrix out for [`ell_product`](super::kernels::ell_product).

use std::collections::HashMap;
use std::hash::BuildHasher;

use warpsmith::Result;
use warpsmith::prelude::*;

use super::kernels::{ColumnCode, ELL_TILE};
use super::{Csr, Scalar};

/// The codes of a matrix's columns, in the narrowest [`ColumnCode`] that serves it.
#[derive(Debug)]
pub(super) enum Coded<Diagonals, Near, Anywhere> {
    Diagonals(Diagonals),
    Near(Near),
    Anywhere(Anywhere),
}

/// The columns of an ELL matrix, on the host.
pub(super) struct Codes {
    width: usize,
    patterns: Vec<u32>,
    codes: Coded<Vec<u8>, Vec<i16>, Vec<u32>>,
    diagonals: Vec<u32>,
}

/// The same on the GPU.
#[derive(Debug)]
pub(super) struct EllIndices {
    pub width: u32,
    /// For each slot of each tile, which [`ELL_TILE`] of the codes are its rows'.
    pub patterns: Buffer<u32>,
    pub codes: Coded<Buffer<u8>, Buffer<i16>, Buffer<u32>>,
    /// The distances from the main diagonal that occur, in order, if they are few.
    pub diagonals: Buffer<u32>,
}

impl Codes {
    pub fn of<T: Copy>(matrix: &Csr<T>) -> Self {
        let distances = || matrix.entries().map(|(row, column, _)| distance(row, column as u32));
        let mut diagonals = Vec::new();
        let are_few = distances().all(|distance| {
            if let Err(at) = diagonals.binary_search(&distance) {
                diagonals.insert(at, distance);
            }
            diagonals.len() <= u8::PADDING.into()
        });
        let mut patterns = Vec::new();
        let codes = if are_few {
            Coded::Diagonals(encode(matrix, &mut patterns, |row, column| {
                diagonals.partition_point(|&other| other < distance(row, column)) as u8
            }))
        } else if distances().all(|far| far.cast_signed().unsigned_abs() <= i16::MAX as u32) {
            Coded::Near(encode(matrix, &mut patterns, |row, column| distance(row, column) as i16))
        } else {
            Coded::Anywhere(encode(matrix, &mut patterns, |_, column| column))
        };
        Self { width: matrix.longest_row(), patterns, codes, diagonals }
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.patterns[..])
            + match &self.codes {
                Coded::Diagonals(codes) => size_of_val(&codes[..]),
                Coded::Near(codes) => size_of_val(&codes[..]),
                Coded::Anywhere(codes) => size_of_val(&codes[..]),
            }
    }

    pub fn upload(&self, stream: &Stream) -> Result<EllIndices> {
        Ok(EllIndices {
            width: self.width as u32,
            patterns: stream.upload(&self.patterns)?,
            codes: match &self.codes {
                Coded::Diagonals(codes) => Coded::Diagonals(stream.upload(codes)?),
                Coded::Near(codes) => Coded::Near(stream.upload(codes)?),
                Coded::Anywhere(codes) => Coded::Anywhere(stream.upload(codes)?),
            },
            diagonals: stream.upload(&self.diagonals)?,
        })
    }
}

impl EllIndices {
    pub fn index_bytes(&self) -> usize {
        match self.codes {
            Coded::Diagonals(_) => size_of::<u8>(),
            Coded::Near(_) => size_of::<i16>(),
            Coded::Anywhere(_) => size_of::<u32>(),
        }
    }
}

pub(super) fn upload_values<T: Scalar>(stream: &Stream, matrix: &Csr<T>) -> Result<Buffer<T>> {
    // The GPU's memory comes first: too large a matrix is then an error, and not an abort.
    let len = matrix.shape()[0].next_multiple_of(ELL_TILE) * matrix.longest_row();
    let (mut buffer, mut values) = (stream.scratch(len)?, Vec::with_capacity(len));
    let value = |_, entry| matrix.values()[entry];
    for_each_slot(matrix, T::zeroed(), value, |slot| values.extend_from_slice(slot));
    stream.write(&values, &mut buffer)?;
    Ok(buffer)
}

/// How far a column is to the right of the main diagonal, modulo 2^32.
fn distance(row: usize, column: u32) -> u32 {
    column.wrapping_sub(row as u32)
}

/// The `code` of each entry's row and column, with repeats of a whole slot left out.
fn encode<T: Copy, C: ColumnCode>(
    matrix: &Csr<T>,
    patterns: &mut Vec<u32>,
    code: impl Fn(usize, u32) -> C,
) -> Vec<C> {
    let (mut distinct, mut by_hash) = (Vec::new(), HashMap::new());
    let code = |row, entry| code(row, matrix.columns()[entry]);
    for_each_slot(matrix, C::PADDING, code, |slot| {
        let (hash, new) = (by_hash.hasher().hash_one(slot), distinct.len());
        let pattern: &mut usize = by_hash.entry(hash).or_insert(new);
        if distinct.get(*pattern) != Some(slot) {
            *pattern = new;
            distinct.push(*slot);
        }
        patterns.push(*pattern as u32);
    });
    distinct.into_flattened()
}

/// Visits each slot of each tile, in the kernel's order. `of` is given each entry's row and its
/// place in the CSR arrays.
fn for_each_slot<T: Copy, S: Copy>(
    matrix: &Csr<T>,
    padding: S,
    of: impl Fn(usize, usize) -> S,
    mut visit: impl FnMut(&[S; ELL_TILE]),
) {
    let (rows, mut slots) = (matrix.shape()[0], vec![[padding; ELL_TILE]; matrix.longest_row()]);
    for top in (0..rows).step_by(ELL_TILE) {
        for row in top..rows.min(top + ELL_TILE) {
            for (slot, entry) in slots.iter_mut().zip(matrix.row_range(row)) {
                slot[row - top] = of(row, entry);
            }
        }
        slots.iter().for_each(&mut visit);
        slots.as_flattened_mut().fill(padding);
    }
}
