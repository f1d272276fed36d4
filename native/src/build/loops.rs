//! Opens a loop on assumptions about what its turns change, and checks them when it closes.

use super::merges::Holder;
use super::*;
use crate::graph::End;
use rustc_hash::FxHashSet;

/// A [`Holder`] by a name that is the same in every pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Register(usize),
    Word((Site, u32), usize),
}

/// What earlier passes have found out about a loop.
#[derive(Default)]
pub struct Assumptions {
    /// The alias classes that it changes.
    writes: u64,
    /// The types that its turns give to the places that they change.
    types: FxHashMap<Variable, Type>,
    /// The origins of the virtual cells that it needs the address of.
    escaping: FxHashSet<(Site, u32)>,
}

pub struct Open {
    pub site: Site,
    /// What is hoisted goes to the end of this block, and exits to this checkpoint.
    pub preheader: BlockId,
    pub checkpoint: CheckpointId,
    /// Whether a hoisted guard has failed.
    pub is_distrusted: bool,
    /// Blocks and versions from these on are inside it.
    pub header: BlockId,
    pub first_version: u32,
    /// The alias classes that it has been found to change.
    pub writes: u64,
    start: State,
    phis: Vec<(Holder, Val)>,
}

impl Builder<'_> {
    fn variable(&self, holder: Holder) -> Variable {
        match holder {
            Holder::Register(index) => Variable::Register(index),
            Holder::Word(cell, index) => Variable::Word(self.origins[&cell], index),
        }
    }

    fn assumptions(&mut self, site: Site) -> &mut Assumptions {
        self.lessons.loops.entry(site).or_default()
    }

    /// The places that are assumed to change between the instruction in hand and `end`.
    fn changing(&mut self, end: u32) -> Vec<Holder> {
        let (frame, site) = (self.frame(), self.site());
        let mut is_written = vec![false; self.state.registers.len()];
        for at in frame.at..=end {
            for register in frame.code.written(at).or(frame.code.watch(at)).into_iter() {
                is_written[frame.first_register + register as usize] = true;
            }
        }
        let types = self.lessons.loops.get(&site).map(|it| &it.types);
        let changes = |&holder: &Holder| match holder {
            Holder::Register(index) if self.state.registers[index] == DEAD => false,
            Holder::Register(index) if is_written[index] => true,
            _ => types.is_some_and(|it| it.contains_key(&self.variable(holder))),
        };
        self.state.holders().filter(changes).collect()
    }

    fn allocate_before_loop(&mut self, end: u32) -> Vec<Holder> {
        let site = self.site();
        loop {
            let changing = self.changing(end);
            let assumed = self.lessons.loops.get(&site);
            let escapes = |cell: &Val| {
                !self.is_hopeful
                    || assumed.is_some_and(|it| it.escaping.contains(&self.origins[cell]))
            };
            let cells = self.state.virtuals.iter().map(|&(cell, _)| cell);
            let replaced = changing.iter().filter_map(|&it| self.state.held(it));
            let mut needed = cells.filter(escapes).chain(replaced);
            let Some(cell) = needed.find(|&it| self.graph[it].op == Op::Virtual) else {
                return changing;
            };
            self.escape(cell);
        }
    }

    /// A boxed value that turns always replace with a number is guessed to be one at the start.
    fn entry_value(&mut self, holder: Holder, is_distrusted: bool) -> Flow<(Val, Type)> {
        let mut value = self.best(self.state.held(holder)?);
        if !self.is_hopeful {
            return Some((value, Type::tagged(Tags::ANY)));
        }
        let (variable, site) = (self.variable(holder), self.site());
        let Some(&turn) = self.assumptions(site).types.get(&variable) else {
            return Some((value, self.ty(value).widened()));
        };
        let ty = self.ty(value);
        let wanted = match turn.rep {
            Rep::Int => Tags::INT,
            Rep::Bool => Tags::BOOLEAN,
            _ => Tags::NUMBER,
        };
        if ty.rep == Rep::Tagged && turn.rep != Rep::Tagged && ty.tags.meets(wanted) {
            if !is_distrusted {
                let test = self.has_tag(value, wanted);
                self.guard_for(test, Reason::Hoisted(site.pc))?;
                value = self.best(value);
            }
            if self.tags(value).is_within(Tags::NUMBER) {
                value = self.number(value);
            }
            if !is_distrusted && turn.rep == Rep::Wide && self.ty(value).rep == Rep::Float {
                value = self.guess_wide(value, turn, Reason::Hoisted(site.pc))?;
            }
        }
        Some((value, self.ty(value).join(turn).widened()))
    }

    pub fn open_loop(&mut self, end: u32) -> Flow {
        let site = self.site();
        let is_distrusted = self.strikes.against_loop(site.pc) > 0;
        self.prune();
        let changing = self.allocate_before_loop(end);
        self.state.checkpoint = None;
        let checkpoint = self.checkpoint();
        let mut entries = Vec::new();
        for &holder in &changing {
            let (value, ty) = self.entry_value(holder, is_distrusted)?;
            entries.push((self.converted(value, ty), ty));
        }
        let preheader = self.block;
        let header = self.graph.add_block(preheader, false);
        let values = entries.iter().map(|&(value, _)| value).collect();
        self.graph[preheader].end = End::Jump(header, values);
        self.graph[header].starts_long_loop = self.conditions.on_gpu && self.strikes() > 0;
        self.block = header;
        let mut phis = Vec::new();
        for (&holder, &(_, ty)) in changing.iter().zip(&entries) {
            let phi = self.add_to(header, Op::Phi, &[], ty);
            self.state.hold(holder, phi);
            phis.push((holder, phi));
        }
        if !self.is_hopeful {
            self.assumptions(site).writes = ALL_ALIASES;
        }
        let writes = self.assumptions(site).writes;
        self.forget(writes);
        // A turn may set its receiver.
        let kept = self.frames.len() - usize::from(self.frames.len() > 1);
        self.state.published = self.state.published.min(kept);
        (self.state.checkpoint, self.state.youngest) = (None, None);
        self.state.allocated.clear();
        self.loops.push(Open {
            site,
            preheader,
            checkpoint,
            is_distrusted,
            header,
            first_version: self.last_version,
            writes: 0,
            start: self.state.clone(),
            phis,
        });
        self.tick();
        Some(())
    }

    pub fn close_loop(&mut self, turns: Vec<Edge>) {
        let Some(open) = self.loops.pop() else {
            return;
        };
        if let Some(outer) = self.loops.last_mut() {
            outer.writes |= open.writes;
        }
        if self.refusal.is_some() {
            return;
        }
        let assumed = self.assumptions(open.site);
        let unforeseen = open.writes & !assumed.writes & !Alias::RAW.bit();
        assumed.writes |= open.writes;
        self.is_outdated |= unforeseen != 0 && !turns.is_empty();
        for turn in turns {
            self.enter(Some(turn));
            self.close_turn(&open);
        }
    }

    /// Notes what a turn leaves in a place. Gives whether that is news.
    fn note_type(&mut self, site: Site, holder: Holder, ty: Type) -> bool {
        let variable = self.variable(holder);
        let types = &mut self.assumptions(site).types;
        let joined = types.get(&variable).map_or(ty, |it| it.join(ty)).widened();
        types.insert(variable, joined) != Some(joined)
    }

    fn close_turn(&mut self, open: &Open) {
        self.prune();
        for &(holder, _) in &open.phis {
            self.state.held(holder).map(|value| self.escape(value));
        }
        for (cell, _) in &open.start.virtuals {
            if self.state.words(*cell).is_none() {
                let origin = self.origins[cell];
                self.assumptions(open.site).escaping.insert(origin);
                self.is_outdated = true;
            }
        }
        let mut passed = Vec::new();
        for holder in open.start.holders() {
            let (Some(start), Some(end)) = (open.start.held(holder), self.state.held(holder))
            else {
                continue;
            };
            let is_phi = self.graph[start].block == open.header;
            let is_unchanged = self.graph.root(start) == self.graph.root(end);
            if is_unchanged || start == DEAD {
                passed.extend(is_phi.then_some(start));
                continue;
            }
            let end = self.best(end);
            let (has, phi) = (self.ty(end), self.ty(start));
            let is_news = self.note_type(open.site, holder, has);
            let fits = is_phi && phi.join(has) == phi;
            let may_unbox = is_news && phi.rep == Rep::Tagged && has.rep != Rep::Tagged;
            self.is_outdated |= !fits || (may_unbox && self.is_hopeful);
            if fits {
                passed.push(self.converted(end, phi));
            }
        }
        self.graph[self.block].end = End::Jump(open.header, passed);
    }
}
