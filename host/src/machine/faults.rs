//! Going on without a GPU that has failed.

use super::Machine;
use super::heap::words_of;
use super::residency::is_remote;
use crate::error::{Error, Result};
use crate::warning::warn;
use lateral_vm_shader::lane::PAGE_CLEAN;

#[derive(Clone)]
pub struct GpuFault {
    pub why: String,
    /// Whether the GPU had the only copy of something. The machine is then of no more use.
    pub has_lost_data: bool,
}

impl Machine {
    /// Closes the GPU for good. Fails if data has gone with it.
    pub fn lose_gpu(&mut self, why: &str) -> Result<()> {
        let pages = 0..self.heap.end_page;
        let had_only_copy = self.gpu.take().is_some_and(|gpu| gpu.has_kept_results())
            && self.heap.pages[pages.clone()]
                .iter()
                .any(|&it| is_remote(it));
        let has_lost_data = had_only_copy || self.is_resident;
        self.gpu_fault.get_or_insert_with(|| GpuFault {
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
        match &self.gpu_fault {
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
        let Some(journal) = &self.journal else {
            return Ok(());
        };
        if let Some(difference) = &journal.difference {
            return Err(Error::Differs(difference.clone()));
        }
        if journal.is_too_large() && !self.keeps_journal {
            for pages in self.heap.runs_where(0..self.heap.end_page, is_remote) {
                self.bring_here(words_of(&pages))?;
            }
            self.gpu.iter_mut().for_each(|gpu| gpu.note_all_copied());
            (self.journal, self.copies_results) = (None, true);
        }
        Ok(())
    }
}
