//! Writes pictures and films.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressIterator;

/// How long a film shows each frame, in hundredths of a second.
const DELAY: u16 = 4;

/// Opens the file before `write` does any work, so that a bad path fails at once.
fn create(
    path: &Path,
    extension: &str,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let cannot_write = || format!("cannot write `{}`", path.display());
    ensure!(
        path.extension().is_some_and(|given| given.eq_ignore_ascii_case(extension)),
        "{}: its name must end in `.{extension}`",
        cannot_write()
    );
    let mut file = BufWriter::new(File::create(path).with_context(cannot_write)?);
    write(&mut file)?;
    file.flush().with_context(cannot_write)?;
    println!("wrote {}", path.display());
    Ok(())
}

/// Writes a PNG of the pixels that `draw` gives.
pub fn write_picture(
    path: &Path,
    [rows, columns]: [usize; 2],
    draw: impl FnOnce() -> Result<Vec<[u8; 3]>>,
) -> Result<()> {
    create(path, "png", |file| {
        let mut encoder = png::Encoder::new(file, columns.try_into()?, rows.try_into()?);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(draw()?.as_flattened())?;
        Ok(writer.finish()?)
    })
}

/// Writes a square GIF that loops. `draw` gives each frame's pixels, as places along `colours`.
pub fn write_film(
    path: &Path,
    (side, frames): (usize, usize),
    colours: colorous::Gradient,
    mut draw: impl FnMut(usize) -> Result<Vec<u8>>,
) -> Result<()> {
    let side = side.try_into()?;
    let palette: Vec<_> = (0..256).flat_map(|i| colours.eval_rational(i, 256).as_array()).collect();
    create(path, "gif", |file| {
        let mut encoder = gif::Encoder::new(file, side, side, &palette)?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        for number in (0..frames).progress() {
            let frame = gif::Frame::from_indexed_pixels(side, side, draw(number)?, None);
            encoder.write_frame(&gif::Frame { delay: DELAY, ..frame })?;
        }
        Ok(encoder.into_inner().map(drop)?)
    })
}
