//! The least cost from each cell of a grid to K, filled point by point in descending order of
//! quotient.

use super::layout::{GridLayout, NO_ROUTE, list_links};
use crate::engine::direct::walks::Walks;
use crate::simd::Simd;

/// One query's costs, in memory that the next reuses.
#[derive(Debug, Default)]
pub struct Costs {
    /// One for each point that has been filled.
    pub quotients: Vec<u64>,
    /// The windows of those points, end to end, and perhaps some that are left over.
    windows: Vec<u32>,
    /// For each jump, the links into K, if the top of the board changes them. Otherwise empty.
    links_at_edge: Vec<u32>,
    /// The points that links may lead to are the first so many.
    parent_count: usize,
    max_points: usize,
}

/// The links from the window of a point into that of one of its parents.
pub struct Links<'a> {
    pub parent: usize,
    /// Indexed by the parent's cell, and then the point's.
    pub costs: &'a [u32],
}

impl Costs {
    /// Fills the first point, which is K itself. Returns false if the grid cannot serve that K.
    pub fn start(&mut self, layout: &GridLayout, walks: &Walks, k: u64, max_points: usize) -> bool {
        if k < *layout.inner.start() || k / 2 > *layout.inner.end() {
            return false;
        }
        (self.parent_count, self.max_points) = (usize::MAX, max_points);
        self.quotients.clear();
        self.quotients.push(k);
        let (width, cell_of_k) = (layout.width, layout.cell_of_quotient());
        self.windows.resize(self.windows.len().max(width), 0);
        self.windows[..width].fill(NO_ROUTE);
        self.windows[cell_of_k] = 0;

        self.links_at_edge.clear();
        if k <= *layout.inner.end() {
            return true;
        }
        self.links_at_edge.resize(layout.jumps.len() * width * width, NO_ROUTE);
        let mut matrices = layout.jumps.iter().zip(self.links_at_edge.chunks_mut(width * width));
        matrices.all(|(jump, matrix)| {
            let row = &mut matrix[cell_of_k * width..][..layout.window.clone().count()];
            let first =
                i128::from(k / jump.takeoffs.jump.factor) + i128::from(*layout.window.start());
            list_links(&jump.takeoffs, k.into(), walks, first, row)
        })
    }

    /// The points that have been filled so far are the last that links may lead to.
    pub fn close(&mut self) {
        self.parent_count = self.quotients.len();
    }

    pub fn window(&self, layout: &GridLayout, point: usize) -> &[u32] {
        &self.windows[point * layout.width..][..layout.width]
    }

    /// The least cost in any window from that of `first_point` on.
    pub fn least_from(&self, layout: &GridLayout, first_point: usize) -> u32 {
        let costs = &self.windows[first_point * layout.width..self.quotients.len() * layout.width];
        costs.iter().copied().min().unwrap_or(NO_ROUTE)
    }

    /// The links by one jump out of `point`, if it has a parent for that jump.
    #[inline(always)]
    pub fn links<'a>(
        &'a self,
        layout: &'a GridLayout,
        point: usize,
        jump: usize,
    ) -> Option<Links<'a>> {
        let parent = layout.parents[point * layout.jumps.len() + jump] as usize;
        let parents = &self.quotients[..self.parent_count.min(self.quotients.len())];
        let (parent_quotient, size) = (*parents.get(parent)?, layout.width * layout.width);
        if parent == 0 && !self.links_at_edge.is_empty() {
            return Some(Links { parent, costs: &self.links_at_edge[jump * size..] });
        }
        let jump = &layout.jumps[jump];
        let remainder = parent_quotient - self.quotients[point] * jump.takeoffs.jump.factor;
        Some(Links { parent, costs: &jump.links[remainder as usize * size..] })
    }

    /// Fills every further point whose quotient is at least `least`. Returns false if they are too
    /// many.
    pub fn fill(&mut self, layout: &GridLayout, least: u64, simd: Simd) -> bool {
        let (k, start) = (self.quotients[0], self.quotients.len());
        let max_product = k / least;
        let end =
            layout.products.partition_point(|product| product.get() <= max_product).max(start);
        if max_product > layout.complete_to || end > self.max_points {
            return false;
        }
        self.quotients.extend(layout.products[start..end].iter().map(|&product| k / product));
        self.windows.resize(self.windows.len().max(end * layout.width), 0);
        simd.run(
            #[inline(always)]
            || match layout.width {
                2 => self.fill_windows::<2>(layout, start),
                4 => self.fill_windows::<4>(layout, start),
                8 => self.fill_windows::<8>(layout, start),
                16 => self.fill_windows::<16>(layout, start),
                _ => self.fill_windows::<32>(layout, start),
            },
        );
        true
    }

    /// This is [`Self::links`] over again, with everything that it looks up held in locals.
    #[inline(always)]
    fn fill_windows<const WIDTH: usize>(&mut self, layout: &GridLayout, start: usize) {
        assert_eq!(layout.width, WIDTH);
        let (quotients, jumps) = (&self.quotients[..], &layout.jumps[..]);
        let parent_quotients = &quotients[..self.parent_count.min(quotients.len())];
        let windows = &mut self.windows.as_chunks_mut::<WIDTH>().0[..quotients.len()];
        let links_at_edge = as_matrices::<WIDTH>(&self.links_at_edge);
        let all_parents = layout.parents[start * jumps.len()..].chunks_exact(jumps.len());
        for (point, parents) in (start..quotients.len()).zip(all_parents) {
            let mut window = [NO_ROUTE; WIDTH];
            for (number, (jump, &parent)) in jumps.iter().zip(parents).enumerate() {
                let Some(parent_quotient) = parent_quotients.get(parent as usize) else { continue };
                let remainder = parent_quotient - quotients[point] * jump.takeoffs.jump.factor;
                let links = match parent {
                    0 if !links_at_edge.is_empty() => &links_at_edge[number],
                    _ => &as_matrices::<WIDTH>(&jump.links)[remainder as usize],
                };
                for (row, &onward) in links.iter().zip(&windows[parent as usize]) {
                    for cell in 0..WIDTH {
                        window[cell] = window[cell].min(row[cell] + onward);
                    }
                }
            }
            windows[point] = window;
        }
    }
}

#[inline(always)]
fn as_matrices<const WIDTH: usize>(costs: &[u32]) -> &[[[u32; WIDTH]; WIDTH]] {
    costs.as_chunks().0.as_chunks().0
}
