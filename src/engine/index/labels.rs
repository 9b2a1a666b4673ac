//! Labels every cell, from the root down and on all threads.
//!
//! A cell's *label* holds the answer from it to each of its ancestors, over the routes on which that
//! ancestor is the highest cell. Such a route starts with a shortcut to a cell of the bag, and goes on
//! by that cell's label. A second label holds the same for the way down.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::ancestry::Ancestry;
use super::encoding::Encoding;
use super::rows::Rows;
use super::shortcuts::Shortcut;
use super::tree::Tree;
use crate::game::{Answer, Counting};
use crate::observer::Observer;
use crate::simd::Simd;

/// Why some cells were left without labels.
pub enum Unlabelled {
    /// Some label needs this encoding.
    TooNarrow(Encoding),
    /// Some count is too large for the kind of rows.
    Inexact,
    Cancelled,
}

/// What the labels are computed from.
pub struct Labeller<'a> {
    pub tree: &'a Tree,
    pub ancestry: &'a Ancestry,
    pub shortcuts: &'a [Shortcut],
    /// For each place, whether its cell is avoided, and so has no route even to itself.
    pub is_avoided: &'a [bool],
    pub counting: Counting,
    pub encoding: Encoding,
    pub simd: Simd,
}

/// One thread's labels of the cells on a path from a root.
struct Path<R> {
    places: Vec<usize>,
    /// The way up, and unless the rule is symmetric, the way down.
    directions: Vec<R>,
}

impl Labeller<'_> {
    /// Writes all the labels to `bytes`. It tells `report` what share of them is done.
    pub fn write_all<R: Rows>(
        &self,
        mut bytes: &mut [u8],
        observer: &dyn Observer,
        report: impl Fn(f64) + Sync,
    ) -> Result<(), Unlabelled> {
        let mut blocks = vec![];
        for block in 0..self.ancestry.blocks() {
            let size = self.encoding.span(self.ancestry.block_entries(block)).len();
            blocks.push(bytes.split_off_mut(..size).expect("there is room for every label"));
        }
        let (height, done) = (self.tree.height(), AtomicUsize::new(0));
        let new_path = || {
            let count = if self.encoding.is_symmetric { 1 } else { 2 };
            let directions = (0..count).map(|_| R::new(height, self.counting)).collect();
            Path { places: vec![], directions }
        };
        blocks.into_par_iter().enumerate().try_for_each_init(new_path, |path, (block, bytes)| {
            if observer.is_cancelled() {
                return Err(Unlabelled::Cancelled);
            }
            self.simd.run(
                #[inline(always)]
                || self.write_block(block, path, bytes),
            )?;
            report((done.fetch_add(1, Relaxed) + 1) as f64 / self.ancestry.blocks() as f64);
            Ok(())
        })
    }

    #[inline(always)]
    fn write_block<R: Rows>(
        &self,
        block: usize,
        path: &mut Path<R>,
        mut bytes: &mut [u8],
    ) -> Result<(), Unlabelled> {
        // The ancestors of the first cell lie in other blocks, so their labels are computed again.
        let places = self.ancestry.block_places(block);
        let ancestors =
            std::iter::successors(self.tree.parent(places.start), |&place| self.tree.parent(place));
        let is_missing = |&place: &usize| path.places.get(self.depth(place)) != Some(&place);
        let missing: Vec<usize> = ancestors.take_while(is_missing).collect();

        for place in missing.into_iter().rev().chain(places.clone()) {
            self.extend(path, place);
            let depth = self.depth(place);
            for rows in path.directions.iter().filter(|_| places.contains(&place)) {
                let needed = self.encoding.holding(rows.largest(depth).ok_or(Unlabelled::Inexact)?);
                if needed != self.encoding {
                    return Err(Unlabelled::TooNarrow(needed));
                }
                let size = (depth + 1) * self.encoding.label_entry_bytes();
                let label = bytes.split_off_mut(..size).expect("a block has room for its labels");
                rows.write(depth, self.encoding, label);
            }
        }
        Ok(())
    }

    /// Makes `place`, all of whose ancestors are on `path`, the end of that.
    #[inline(always)]
    fn extend<R: Rows>(&self, path: &mut Path<R>, place: usize) {
        let depth = self.depth(place);
        path.places.truncate(depth);
        path.places.push(place);
        for (direction, rows) in path.directions.iter_mut().enumerate() {
            rows.start(
                depth,
                if self.is_avoided[place] { Answer::UNREACHABLE } else { Answer::STAY },
            );
            for entry in self.tree.bag(place) {
                let Shortcut { up, down } = self.shortcuts[entry];
                let shortcut = if direction == 0 { up } else { down };
                if shortcut.is_reachable() {
                    rows.merge(depth, shortcut, self.depth(self.tree.bags[entry] as usize));
                }
            }
        }
    }

    #[inline(always)]
    fn depth(&self, place: usize) -> usize {
        self.tree.depths[place].into()
    }
}
