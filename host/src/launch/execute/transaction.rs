//! Runs an attempt's phases, and then commits it whole or undoes it whole.

use super::failure::{Cause, Failure, Miss};
use super::lanes::{Lanes, Ledger, Phase, Shares};
use super::marks::track;
use super::replay::{self, Effects, Record, Slots, Totals};
use crate::error::{Error, Result};
use crate::gpu::Throttle;
use crate::launch::cpu::copies::Awaited;
use crate::launch::plan::attempt::Attempt;
use crate::launch::plan::lookahead::Lookahead;
use crate::launch::plan::loop_code::Stepped;
use crate::launch::plan::writes::Writes;
use crate::machine::Machine;
use crate::native::log;
use crate::options::DeviceChoice;
use crate::platform::clock::Instant;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};
use std::time::Duration;

pub struct Transaction<'a> {
    pub machine: &'a mut Machine,
    pub lanes: &'a mut dyn Lanes,
    pub attempt: &'a Attempt,
    pub ledger: Ledger,
    /// What is to be applied at the end.
    pub records: Vec<Record>,
    pub slots: Vec<Slots>,
    /// The token that each folded register starts with.
    pub root_tokens: Vec<Value>,
    pub root_frame: u32,
    pub nest_size: NestSize,
    pub inner_stepped: Vec<Stepped>,
}

/// How many outer iterations parked, and how many inner iterations they had.
#[derive(Clone, Copy, Default)]
pub struct NestSize {
    pub parents: u32,
    pub iterations: u64,
}

/// The frame that some iterations start from.
pub struct Parent {
    pub frame: u32,
    pub first_iteration: u32,
    pub outer: u32,
}

pub struct Outcome {
    /// The spine's registers after a launch that succeeded.
    pub result: std::result::Result<Vec<Value>, Failure>,
    pub nest_size: NestSize,
    /// How the registers of a flattened loop step.
    pub inner_stepped: Vec<Stepped>,
    pub misses: Vec<Miss>,
    pub compiled_time: Duration,
    /// The iterations that ran, which may be fewer than the attempt had.
    pub count: u32,
    /// What ended it, if the iterations below that were kept.
    pub salvaged_from: Option<Failure>,
    pub warming: Duration,
    pub dispatching: Duration,
    pub shares: Option<Shares>,
    pub throttle_for_steps: Option<Throttle>,
    pub time: Duration,
}

/// A rehearsal is undone even if it succeeds.
pub fn transact(
    machine: &mut Machine,
    lanes: &mut dyn Lanes,
    attempt: &Attempt,
    writes: &Writes,
    is_rehearsal: bool,
) -> Result<Outcome> {
    let started = Instant::now();
    let mut ledger = Ledger {
        has_waits: attempt.has_waits(),
        may_go_to_gpu: !attempt.has_copies() || attempt.device == DeviceChoice::Gpu,
        awaits_clock: attempt.strategy.awaits_clock,
        // A rehearsal must show what led to each read.
        reads_in_place: !is_rehearsal && !attempt.strategy.copied.copies_reads,
        may_salvage: !is_rehearsal
            && attempt.strategy.nest.is_none()
            && attempt.lookahead.is_none(),
        // A rehearsal's samples are not neighbours, so they all start from the generators' present state.
        predictions: attempt.predictions.clone().filter(|_| !is_rehearsal),
        totals: vec![Totals::default(); attempt.accumulator_count() as usize],
        ..Ledger::default()
    };
    ledger.changes.reserved = attempt.lookahead.as_ref().map(Lookahead::reserved);
    if is_rehearsal {
        let words = attempt.generators.iter().flat_map(|it| &it.words);
        ledger.changes.exempt = words.copied().collect();
    }
    ledger.changes.release_pc = attempt.code.pc_after_writes(&attempt.strategy.awaited);
    ledger.changes.forwarded = attempt.forwarded.clone();
    let special = track(machine, lanes, &mut ledger, attempt, writes)?;
    let refusal = if ledger.tracking.mark_count > machine.launch_memory.max_marks {
        let cause = Cause::Unsuited("it writes too much memory to check");
        Ok(Some(Failure::new(cause)))
    } else {
        (lanes.checkpoint()).begin(machine, &ledger.tracking, &special)
    };
    let mut transaction = Transaction {
        machine,
        lanes,
        attempt,
        ledger,
        records: Vec::new(),
        slots: Vec::new(),
        root_tokens: Vec::new(),
        root_frame: 0,
        nest_size: NestSize::default(),
        inner_stepped: Vec::new(),
    };
    // Even after an error everything is undone, since the machine may go on.
    let effects = refusal.and_then(|refusal| match refusal {
        Some(failure) => Ok(Err(failure)),
        None => transaction.run(writes.small_granule()),
    });
    // The spine needs no such room, and finds out for itself whether the script does.
    let effects = match effects {
        Err(Error::Limit(_)) => Ok(Err(Failure::new(Cause::Unsuited(
            "the heap has no room for its working memory",
        )))),
        other => other,
    };

    let Transaction {
        machine,
        lanes,
        mut ledger,
        nest_size,
        inner_stepped,
        ..
    } = transaction;
    let effects = match effects {
        Ok(Ok(it)) if !is_rehearsal && it.prints_or_appends() => {
            machine.expect_effects().map(|()| Ok(it))
        }
        other => other,
    };
    let commits = matches!(effects, Ok(Ok(_))) && !is_rehearsal;
    let ended = lanes.checkpoint().end(machine, commits);
    let effects = effects.and_then(|effects| ended.map(|()| effects));
    let commits = commits && effects.is_ok();
    (ledger.changes).close(
        commits,
        &mut machine.launch_memory.changes,
        &mut machine.heap,
    );
    ledger.tracking.clear(&mut machine.heap);
    ledger.workspace.close(&mut machine.heap, commits);
    let (mut frame, count) = (
        attempt.frame.clone(),
        ledger.shortened.unwrap_or(attempt.count),
    );
    let effects = effects.and_then(|effects| {
        for write in ledger.last_writes.iter().filter(|_| commits) {
            write.apply(machine)?;
        }
        Ok(effects)
    });
    let result = match effects {
        Ok(Ok(effects)) if commits => effects.apply(machine, &mut frame).map(|()| {
            if let Some(packed) = ledger.packed {
                packed.install(&mut machine.heap);
            }
            for stepped in &attempt.stepped {
                stepped.advance(&mut frame, count);
            }
            for awaited in &ledger.changes.registers {
                frame[awaited.register as usize] = awaited.value;
            }
            Ok(frame)
        }),
        other => other.map(|effects| effects.map(|_| frame)),
    };
    ledger.workspace.release_slots(&mut machine.heap);
    if log::is_on() {
        let name = log::describe(&machine.directory, attempt.code.test_pc);
        let (kind, place) = match (is_rehearsal, lanes.copied_words()) {
            (true, _) => ("rehearsed", ""),
            (false, None) if ledger.shares.is_some() => ("launched", " on several devices"),
            (false, None) => ("launched", ""),
            (false, Some(_)) => ("launched", " on the GPU"),
        };
        let failure = result.iter().find_map(|it| it.as_ref().err());
        let failure = failure.or(ledger.salvaged_from.as_ref());
        let (failure, time) = (
            failure.map(|it| (it.iteration, it.cause)),
            started.elapsed(),
        );
        log::event(format_args!(
            "{kind} {count} of {name}{place} in {time:.1?}: {failure:?}"
        ));
    }
    Ok(Outcome {
        result: result?,
        nest_size,
        inner_stepped,
        misses: ledger.misses,
        compiled_time: ledger.compiled_time,
        salvaged_from: ledger.salvaged_from,
        warming: ledger.warming,
        dispatching: ledger.dispatching,
        shares: ledger.shares,
        throttle_for_steps: ledger.throttle_for_steps,
        time: started.elapsed(),
        count,
    })
}

impl Transaction<'_> {
    fn run(&mut self, granule: u32) -> Result<std::result::Result<Effects, Failure>> {
        let attempt = self.attempt;
        let mut frame = attempt.frame.clone();
        frame[attempt.code.watch()] = Value::int(WATCH_LAUNCHED as i32);
        for (index, &register) in attempt.folded_registers.iter().enumerate() {
            let accumulator = if attempt.strategy.ordered.contains(&register) {
                -1
            } else {
                index as i32
            };
            let token = self.token(register, FOLD_NONE, accumulator)?;
            frame[register as usize] = token;
            self.root_tokens.push(token);
        }
        for &register in &attempt.strategy.awaited {
            let token = self.token(register, FOLD_AWAIT, -1)?;
            let value = std::mem::replace(&mut frame[register as usize], token);
            self.ledger.changes.registers.push(Awaited {
                register,
                token,
                value,
            });
        }
        self.root_frame = self.block(&frame)?.payload() + 1;

        let parents = [Parent {
            frame: self.root_frame,
            first_iteration: 0,
            outer: 0,
        }];
        // An iteration that does not park must leave the awaited registers as it found them.
        let awaited = attempt
            .strategy
            .awaited
            .iter()
            .filter(|_| self.lanes.parks_tails());
        let unchanged = awaited.map(|&register| Stepped { register, step: 0 });
        let stepped: Vec<Stepped> = attempt.stepped.iter().copied().chain(unchanged).collect();
        let mut parameters = self.parameters(&attempt.code, &stepped, &parents, true)?;
        if let Some(nest) = &attempt.strategy.nest {
            (parameters.park_pc, parameters.park_base) = (nest.code.test_pc, nest.base);
        }
        let mut failure = self.run_phase(parameters, attempt.count, |iteration| (iteration, 0))?;
        if let (None, Some(nest)) = (failure, &attempt.strategy.nest) {
            failure = self.run_nest(nest, granule)?;
        }
        if failure.is_none() && self.lanes.parks_tails() {
            failure = self.run_tails(&parents)?;
        }
        if let (None, Some(lookahead)) = (failure, &attempt.lookahead) {
            failure = (lookahead.check_folds(attempt)).or(lookahead.check_log(&self.records));
        }
        Ok(match failure {
            Some(failure) => Err(failure),
            None => replay::evaluate(
                &mut self.machine.heap,
                attempt,
                &mut self.records,
                std::mem::take(&mut self.slots),
                &self.ledger.totals,
            ),
        })
    }

    /// What stands for a carried register at the start of each iteration.
    fn token(&mut self, register: u32, family: u32, accumulator: i32) -> Result<Value> {
        let mut link = [Value::int(FOLD_NONE as i32); LINK_ACCUMULATOR as usize];
        link[LINK_PREVIOUS as usize - 1] = Value::UNDEFINED;
        link[LINK_TARGET as usize - 1] = Value::int(-(register as i32));
        link[LINK_FAMILY as usize - 1] = Value::int(family as i32);
        link[LINK_ACCUMULATOR as usize - 1] = Value::int(accumulator);
        Ok(Value::tagged(TAG_TOKEN, self.block(&link)?.payload()))
    }

    pub fn block(&mut self, values: &[Value]) -> Result<Value> {
        self.ledger.workspace.block(&mut self.machine.heap, values)
    }

    /// `order` gives an iteration's outer iteration, and its place among the others of that one.
    pub fn run_phase(
        &mut self,
        mut parameters: Parameters,
        count: u32,
        order: impl Fn(u32) -> (u32, u32),
    ) -> Result<Option<Failure>> {
        if count == 0 {
            return Ok(None);
        }
        let span = self.ledger.tracking.span();
        (parameters.tracked_start, parameters.tracked_span) = (span.start, span.end - span.start);
        parameters.first_epoch = self.machine.launch_memory.lane_epoch;
        if self.lanes.uses_slots(parameters.phase) {
            parameters.slots = self.ledger.workspace.slots(&mut self.machine.heap, count)?;
        }
        let (phase, started) = (Phase { parameters, count }, Instant::now());
        if let Some(failure) = self.lanes.run(self.machine, &mut self.ledger, &phase)? {
            let iteration = order(failure.iteration.min(count - 1)).0;
            return Ok(Some(Failure {
                iteration,
                phase: parameters.phase,
                ..failure
            }));
        }
        let count = self.ledger.shortened.unwrap_or(count);
        let phase = Phase { count, ..phase };
        let share = std::mem::take(&mut self.ledger.compiled_share);
        self.ledger.compiled_time += started.elapsed().mul_f64(share);
        // Results have left the arenas, so no later lane may have the epoch of their addresses.
        let epochs = std::mem::take(&mut self.ledger.most_collections) + 1;
        self.machine.launch_memory.lane_epoch =
            (self.machine.launch_memory.lane_epoch + epochs) % (1 << 30);
        if parameters.slots != 0 && self.ledger.packed.is_none() {
            self.slots = Slots::of(&self.machine.heap, &phase);
        }
        self.read_log(count, order);
        Ok(None)
    }

    fn read_log(&mut self, count: u32, order: impl Fn(u32) -> (u32, u32)) {
        let length = self.ledger.record_count();
        let (log, heap) = (std::mem::take(&mut self.ledger.log), &self.machine.heap);
        let record = |entry: &[u64]| {
            let (outer, inner) = order(Value(entry[0]).tag());
            Record {
                order: word(outer, inner),
                operation: entry[0] as u32,
                target: entry[1] as u32,
                operand: Value(entry[2]),
            }
        };
        let records = log
            .iter()
            .flat_map(|words| heap.words[words.clone()].chunks_exact(LOG_RECORD_WORDS as usize))
            .map(record)
            // A salvaged launch has records of later iterations too.
            .filter(|it| self.ledger.salvaged_from.is_none() || it.iteration() < count);
        let is_whole = self.attempt.strategy.nest.is_none() && !self.lanes.parks_tails();
        let is_dense = length >= count as usize / 2 && is_whole;
        if is_dense
            && let Some(totals) = replay::add_up(records.clone(), count, &self.attempt.frame)
        {
            self.records = totals;
        } else {
            self.records.reserve(length);
            records.for_each(|record| self.records.push(record));
        }
    }
}
