//! Reads a Matrix Market file with `sprs`.
//!
//! `sprs` gives no line numbers, reads only real files as floats, and trusts the sizes and indices.
//! So it is fed one checked line at a time, and the line that it stops at is the bad one.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use sprs::TriMatI;
use sprs::io::{IoError, read_matrix_market_from_bufread};

const MAX_LINE_BYTES: u64 = 1 << 16;
/// With its mirrored entries and its diagonal, such a matrix still has 32-bit offsets.
const MAX_SIZE: u64 = 1 << 30;
/// As in `1 1` and a line ending.
const MIN_ENTRY_BYTES: u64 = 4;

pub fn read(path: &Path) -> Result<TriMatI<f64, u32>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let mut lines = Lines {
        source: Box::new(BufReader::new(text)),
        most_entries: if metadata.is_file() { metadata.len() / MIN_ENTRY_BYTES } else { MAX_SIZE },
        number: 0,
        is_pattern: None,
        is_mirrored: false,
        is_lower: None,
        sizes: None,
        pending: Cursor::default(),
    };
    let mut parse = || {
        let matrix = match read_matrix_market_from_bufread(&mut lines) {
            Ok(matrix) => matrix,
            Err(IoError::Io(error)) => bail!("{error}"),
            Err(_) => bail!("`{}` is not valid here", lines.pending.get_ref().trim_end()),
        };
        ensure!(lines.next_fields()?.is_none(), "there are more entries than the sizes say");
        Ok(matrix)
    };
    parse().with_context(|| format!("line {}", lines.number.max(1)))
}

/// The file as `sprs` wants it: real, with no comments.
struct Lines {
    source: Box<dyn BufRead>,
    most_entries: u64,
    number: usize,
    is_pattern: Option<bool>,
    is_mirrored: bool,
    /// Which triangle a symmetric file lists.
    is_lower: Option<bool>,
    sizes: Option<[u64; 2]>,
    pending: Cursor<String>,
}

impl Lines {
    /// The next line that is neither blank nor, after the banner, a comment.
    fn next_fields(&mut self) -> Result<Option<String>> {
        loop {
            let mut bytes = Vec::new();
            if (&mut self.source).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.number += 1;
            ensure!((bytes.len() as u64) < MAX_LINE_BYTES, "it is longer than the limit of 64 KiB");
            let line = String::from_utf8_lossy(&bytes).trim().to_lowercase();
            if !(line.is_empty() || self.is_pattern.is_some() && line.starts_with('%')) {
                return Ok(Some(line));
            }
        }
    }

    fn next_checked(&mut self) -> Result<String> {
        let line = self.next_fields()?.context("the file ends too early")?;
        let fields: Vec<&str> = line.split_whitespace().collect();
        match (self.is_pattern, self.sizes, &fields[..]) {
            (None, _, &["%%matrixmarket", "matrix", layout, field, symmetry]) => {
                ensure!(layout == "coordinate", "only `coordinate` files are read, not `{layout}`");
                ensure!(
                    ["real", "double", "integer", "pattern"].contains(&field),
                    "the entries must be real, integer or pattern, not `{field}`"
                );
                ensure!(
                    ["general", "symmetric"].contains(&symmetry),
                    "the matrix must be general or symmetric, not `{symmetry}`"
                );
                self.is_pattern = Some(field == "pattern");
                self.is_mirrored = symmetry != "general";
                Ok(format!("%%matrixmarket matrix coordinate real {symmetry}"))
            }
            (None, ..) => bail!(
                "expected a banner such as `%%MatrixMarket matrix coordinate real symmetric`; \
                 if the file is compressed, unpack it"
            ),
            (_, None, &[rows, columns, entries]) => {
                let rows = whole("row count", rows, 0, MAX_SIZE)?;
                let columns = whole("column count", columns, 0, MAX_SIZE)?;
                ensure!(rows == columns || !self.is_mirrored, "a symmetric matrix must be square");
                self.sizes = Some([rows, columns]);
                let entries = whole("entry count", entries, 0, MAX_SIZE)?;
                ensure!(
                    entries <= self.most_entries,
                    "the file is too short for {entries} entries"
                );
                Ok(line)
            }
            (_, None, _) => {
                bail!("expected the numbers of rows, columns and entries, not `{line}`")
            }
            (Some(true), Some(sizes), &[row, column]) => self.entry(sizes, row, column, "1"),
            (Some(false), Some(sizes), &[row, column, value]) => {
                self.entry(sizes, row, column, value)
            }
            (Some(true), ..) => bail!("expected a row and a column, not `{line}`"),
            (Some(false), ..) => bail!("expected a row, a column and a value, not `{line}`"),
        }
    }

    fn entry(
        &mut self,
        [rows, columns]: [u64; 2],
        row: &str,
        column: &str,
        value: &str,
    ) -> Result<String> {
        let (row, column) = (whole("row", row, 1, rows)?, whole("column", column, 1, columns)?);
        // Mirroring both triangles would double every entry off the diagonal.
        if self.is_mirrored && row != column {
            ensure!(
                *self.is_lower.get_or_insert(row > column) == (row > column),
                "a symmetric file lists one triangle, and this has entries in both; if it lists the \
             whole matrix, write `general` in its banner"
            );
        }
        // Fortran writes a double's exponent with a D.
        let number = value.replace('d', "e");
        ensure!(
            number.parse().is_ok_and(f64::is_finite),
            "the value `{value}` is not a finite number"
        );
        Ok(format!("{row} {column} {number}"))
    }
}

fn whole(what: &str, text: &str, least: u64, most: u64) -> Result<u64> {
    let number = text.parse().ok().filter(|number| (least..=most).contains(number));
    number.with_context(|| {
        format!("the {what} is `{text}`, not a whole number from {least} to {most}")
    })
}

impl BufRead for Lines {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.pending.fill_buf()?.is_empty() {
            self.pending = Cursor::new(self.next_checked().map_err(io::Error::other)? + "\n");
        }
        self.pending.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.pending.consume(amount);
    }
}

impl Read for Lines {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.pending.read(into)
    }
}
