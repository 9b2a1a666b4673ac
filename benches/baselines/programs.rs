//! Whole programs from CSV to CSV, on one thread and the `csv` crate.

use std::collections::HashMap;
use std::error::Error;
use std::fs::File;

use crate::textbook;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const MAX: u64 = 100_000;
const BUFFER: usize = 1 << 16;

/// Answers each row as it is read, by the O(log K) loop.
pub fn by_loop(input: &str, output: &str) -> Result {
    let mut writer = create(output)?;
    read(input, |n, k| {
        let [steps, ways] = textbook::log_loop(n, k);
        write(&mut writer, [n, k, steps, ways])
    })?;
    Ok(writer.flush()?)
}

/// Groups the rows by source in a hash map, and runs one textbook BFS for each source.
pub fn by_bfs(input: &str, output: &str) -> Result {
    let (mut rows, mut groups) = (Vec::<[u32; 4]>::new(), HashMap::<u64, Vec<u32>>::new());
    read(input, |n, k| {
        groups.entry(n).or_default().push(rows.len() as u32);
        rows.push([n as u32, k as u32, 0, 0]);
        Ok(())
    })?;
    for (source, members) in groups {
        let (steps, ways) = textbook::bfs(source as usize, MAX as usize);
        for member in members {
            let row = &mut rows[member as usize];
            (row[2], row[3]) = (steps[row[1] as usize] as u32, ways[row[1] as usize]);
        }
    }
    let mut writer = create(output)?;
    rows.into_iter().try_for_each(|row| write(&mut writer, row.map(u64::from)))?;
    Ok(writer.flush()?)
}

fn read(path: &str, mut each: impl FnMut(u64, u64) -> Result) -> Result {
    let mut reader = csv::ReaderBuilder::new().buffer_capacity(BUFFER).from_path(path)?;
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record)? {
        let (n, k) = (record[0].parse()?, record[1].parse()?);
        if n > MAX || k > MAX {
            return Err("off the board".into());
        }
        each(n, k)?;
    }
    Ok(())
}

fn create(path: &str) -> Result<csv::Writer<File>> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(BUFFER).from_path(path)?;
    writer.write_record(["n", "k", "steps", "ways"])?;
    Ok(writer)
}

fn write(writer: &mut csv::Writer<File>, row: [u64; 4]) -> Result {
    let mut digits = itoa::Buffer::new();
    row.into_iter().try_for_each(|value| writer.write_field(digits.format(value)))?;
    Ok(writer.write_record(None::<&[u8]>)?)
}
