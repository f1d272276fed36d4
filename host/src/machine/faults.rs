//! Going on without a GPU that has failed.

use super::Machine;
use super::heap::{Heap, words_of};
use super::journal::Journal;
use super::residency::is_remote;
use crate::error::{Error, Result};
use crate::warning::warn;
use lateral_compiler::Streams;
use lateral_vm_shader::lane::PAGE_CLEAN;
use std::ops::Range;

/// What lets a run outlive its GPU.
#[derive(Default)]
pub struct Recovery {
    pub gpu_fault: Option<GpuFault>,
    /// Whether all that a launch writes comes back to the CPU at once.
    pub copies_results: bool,
    pub watch: Option<Watch>,
    pub journal: Option<Journal>,
    /// Whether the journal stays however large it grows.
    pub keeps_journal: bool,
}

#[derive(Clone)]
pub struct GpuFault {
    pub why: String,
    /// Whether the GPU had the only copy of something. The machine then refuses to go on.
    pub has_lost_data: bool,
}

/// Follows a call for as long as it has had no effect but to fill new arrays on the GPU. Until then
/// it could be made again, and so could the calls that made the arrays at risk.
pub struct Watch {
    /// The first pages of the large cells from before the call, in order.
    older_cells: Vec<u32>,
    /// The words that only the GPU may have.
    at_risk: Vec<Range<u32>>,
    has_kept_pages: bool,
}

impl Watch {
    pub fn new(heap: &Heap, at_risk: Vec<Range<u32>>) -> Self {
        Self {
            older_cells: heap.large.keys().copied().collect(),
            at_risk,
            has_kept_pages: false,
        }
    }

    fn allows_writes_to(&self, heap: &Heap, pages: &Range<u32>) -> bool {
        let is_new = |cell: Range<u32>| {
            pages.end <= cell.end && self.older_cells.binary_search(&cell.start).is_err()
        };
        // A later save must not fetch what a launch has yet to commit.
        !self.has_kept_pages && heap.large_cell_at(pages.start).is_some_and(is_new)
    }
}

impl Machine {
    /// Copies to the CPU all that is wanted of what only the GPU has.
    pub fn save(&mut self, wanted: Vec<Range<u32>>) -> Result<()> {
        wanted.into_iter().try_for_each(|it| self.bring_here(it))?;
        self.gpu.iter_mut().for_each(|gpu| gpu.note_all_copied());
        Ok(())
    }

    pub fn save_everything(&mut self) -> Result<()> {
        let remote = self.heap.runs_where(0..self.heap.end_page, is_remote);
        self.save(remote.iter().map(words_of).collect())
    }

    /// Comes before a watched call does something that must not be done twice.
    pub fn expect_effects(&mut self) -> Result<()> {
        let Some(watch) = self.recovery.watch.take() else {
            return Ok(());
        };
        self.recovery.copies_results = true;
        self.save(watch.at_risk)
    }

    /// Comes before a launch on the GPU that may write to these pages.
    pub fn expect_writes(&mut self, runs: &[Range<u32>]) -> Result<()> {
        match &self.recovery.watch {
            Some(watch) if runs.iter().all(|it| watch.allows_writes_to(&self.heap, it)) => Ok(()),
            _ => self.expect_effects(),
        }
    }

    /// Follows a launch that has committed its writes to these pages.
    pub fn note_kept(&mut self, runs: &[Range<u32>]) {
        if let Some(watch) = &mut self.recovery.watch {
            watch.at_risk.extend(runs.iter().map(words_of));
            watch.has_kept_pages |= !runs.is_empty();
        }
    }

    /// Lets the machine go on with blank pages in place of lost ones, which the caller must fill
    /// again. Returns false if none were lost, or if the spine's own state was.
    pub fn forget_lost(&mut self) -> bool {
        let fault = self.recovery.gpu_fault.as_mut();
        let Some(fault) = fault.filter(|it| it.has_lost_data && !self.is_resident) else {
            return false;
        };
        fault.has_lost_data = false;
        warn(format_args!(
            "{}; the CPU computes again what it held",
            fault.why
        ));
        self.heap.update_flags(0..self.heap.end_page, PAGE_CLEAN, 0);
        true
    }

    /// Closes the GPU for good. Fails if data has gone with it.
    pub fn lose_gpu(&mut self, why: &str) -> Result<()> {
        let pages = 0..self.heap.end_page;
        let had_only_copy = self.gpu.take().is_some_and(|gpu| gpu.has_kept_results())
            && self.heap.pages[pages.clone()]
                .iter()
                .any(|&it| is_remote(it));
        let has_lost_data = had_only_copy || self.is_resident;
        self.recovery.gpu_fault.get_or_insert_with(|| GpuFault {
            why: why.to_owned(),
            has_lost_data,
        });
        self.check_data()?;
        warn(format_args!("{why}; the CPU takes over"));
        // The stale pages that are left are blank.
        self.heap.update_flags(pages, PAGE_CLEAN, 0);
        Ok(())
    }

    pub fn check_data(&self) -> Result<()> {
        match &self.recovery.gpu_fault {
            Some(fault) if fault.has_lost_data => Err(Error::Gpu(format!(
                "{}, and it held the only copy of some data",
                fault.why
            ))),
            _ => Ok(()),
        }
    }

    /// Fails once a second run has differed from the first. When the journal grows too large to
    /// keep, the CPU gets a copy of everything instead.
    pub(super) fn tend_journal(&mut self) -> Result<()> {
        let Some(journal) = &self.recovery.journal else {
            return Ok(());
        };
        if let Some(difference) = &journal.difference {
            return Err(Error::Differs(difference.clone()));
        }
        if journal.is_too_large() && !self.recovery.keeps_journal {
            self.give_up_journal()?;
        }
        Ok(())
    }

    fn give_up_journal(&mut self) -> Result<()> {
        self.save_everything()?;
        (self.recovery.journal, self.recovery.copies_results) = (None, true);
        Ok(())
    }

    /// Follows a draw of random numbers that depend on how a loop was split. Neither a call nor a
    /// run that is made again would get the same ones.
    pub fn note_split_draws(&mut self) {
        self.recovery.copies_results |= self.recovery.watch.is_some();
        // Copies could not stand in for the journal of a spine that is on the GPU.
        let may_close =
            self.streams == Streams::ByLaunch && !self.recovery.keeps_journal && !self.is_resident;
        if let Some(journal) = &mut self.recovery.journal {
            journal.is_closed |= may_close;
        }
    }

    /// Comes before an effect on the world. Until then, a second run is free to draw other numbers.
    pub(super) fn expect_lasting_effect(&mut self) -> Result<()> {
        match &self.recovery.journal {
            Some(journal) if journal.is_closed => self.give_up_journal(),
            _ => Ok(()),
        }
    }
}
