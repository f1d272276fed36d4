//! What to change after a failure. It is a function of a few facts, and touches no machine.

use super::attempt::MIN_ITERATIONS;
use super::folded::SharedWord;
use crate::launch::execute::failure::Cause;

/// A change to how a launch is run. Its guesses about the loop stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    /// Compiled lanes must check these `WRITES_*` kinds of places.
    AllowWrites(u32),
    DropWindows,
    AwaitBanks,
    AwaitInterpreter,
    UseOneDevice,
    KeepSumsInOrder,
    Interpret,
    TrackMore {
        address: u32,
        class: u32,
    },
    RefineMarks {
        address: u32,
        class: u32,
    },
    /// Copy this word, or with `None` every word, even for those that only read it.
    CopyReads(Option<SharedWord>),
    CopyOnGpu(SharedWord),
    GrowRoom,
    LeaveGpu,
    /// Apply one of the [`remedies`].
    GuessAgain,
    LeaveNestWhole,
}

impl Retry {
    /// Whether the probe was wrong. What the others mend, a site's hints keep.
    pub fn corrects_probe(self) -> bool {
        use Retry::*;
        !matches!(
            self,
            AllowWrites(_) | AwaitBanks | AwaitInterpreter | UseOneDevice | GrowRoom
        )
    }
}

/// A change to what is guessed about a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Of this register's fold, or with 0 of all heap places.
    KeepOrder(u32),
    Step(u32),
    StepFirstFold,
    Unfold,
    /// Of the array that has this word.
    GrowAhead(u32),
    AppendInPlace,
    Fold(SharedWord),
    Copy(SharedWord),
    Await(SharedWord),
    AwaitRegister(u32),
    AwaitClock,
    ForwardLater,
}

/// How the launch that failed was run.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub on_gpu: bool,
    pub parked_tails: bool,
    pub was_specialised: bool,
    pub reordered_sums: bool,
    /// Whether the heap has outgrown what the GPU's kernel was compiled for.
    pub awaits_banks: bool,
    pub failed_in_inner_phase: bool,
    /// Whether it met at a copied word while lanes read such words in place, and if so whether the
    /// check by value found it.
    pub met_reading_in_place: Option<bool>,
    /// Whether GPU lanes met at a word that CPU lanes would copy, and if so whether that came early.
    pub met_at_scratch: Option<bool>,
}

/// What is known of a failure and of the guesses that led to it.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub iteration: u32,
    pub count: u32,
    pub folds_places: bool,
    /// Whether an iteration wrote the place before it read it, and lanes could copy it.
    pub is_scratch: bool,
    /// Whether the script read an element of the array that it adds to.
    pub reads_back: bool,
    pub is_predicted: bool,
    pub is_forwarded: bool,
}

/// What to try, in order. If none applies, the launch keeps the iterations below the failure.
pub fn retries(cause: Cause, run: Run) -> Vec<Retry> {
    use Retry::*;
    let mut wanted = match cause {
        Cause::Unforeseen(kinds) => return vec![AllowWrites(kinds)],
        Cause::Strayed => return vec![DropWindows],
        Cause::NeedsInterpreter => return vec![AwaitInterpreter],
        Cause::Shared => return vec![UseOneDevice],
        Cause::Unsuited(_) if run.on_gpu && run.awaits_banks => return vec![AwaitBanks],
        Cause::BadFold(_) | Cause::Unsuited(_) if run.reordered_sums => {
            return vec![KeepSumsInOrder];
        }
        // Compiled code follows fewer folds, so only the interpreter can tell a wrong guess.
        Cause::Token(_) | Cause::BadFold(_) | Cause::Unsuited(_) if run.was_specialised => {
            return vec![Interpret];
        }
        Cause::NoStack | Cause::NoArena if run.on_gpu => return vec![GrowRoom, LeaveGpu],
        Cause::HostCall | Cause::Unsuited(_) | Cause::Slow if run.on_gpu => return vec![LeaveGpu],
        Cause::Conflict(word @ SharedWord { address, class, .. })
            if run.met_at_scratch.is_some() =>
        {
            let mut wanted = vec![RefineMarks { address, class }, CopyOnGpu(word)];
            // CPU lanes check their copies in order, and so allow more.
            wanted.extend((run.met_at_scratch == Some(true)).then_some(LeaveGpu));
            wanted
        }
        Cause::Conflict(word) if run.met_reading_in_place == Some(false) => {
            vec![CopyReads(Some(word)), CopyReads(None)]
        }
        // Only copies of all that was read show which word leads to the place.
        Cause::Conflict(_) if run.met_reading_in_place == Some(true) => vec![CopyReads(None)],
        Cause::Untracked { address, class } => vec![TrackMore { address, class }],
        Cause::Conflict(SharedWord { address, class, .. }) => vec![RefineMarks { address, class }],
        _ => Vec::new(),
    };
    // CPU lanes can wait anywhere, and keep all that comes before a failure.
    let is_about_waits = !matches!(cause, Cause::LeftLoop | Cause::NeedsOrder(_));
    wanted.extend((run.parked_tails && is_about_waits).then_some(LeaveGpu));
    wanted.push(GuessAgain);
    // The inner iterations may depend on each other even though the outer ones do not.
    if run.failed_in_inner_phase || cause == Cause::NotFlat {
        wanted.push(LeaveNestWhole);
    }
    wanted
}

/// What to try, from the one that leaves the most in parallel.
pub fn remedies(cause: Cause, evidence: Evidence) -> Vec<Remedy> {
    use Remedy::*;
    let Evidence {
        iteration, count, ..
    } = evidence;
    // A guess that held this long is better kept, with the spine running the odd iteration.
    let is_early = iteration < MIN_ITERATIONS.max(count / 64);
    match cause {
        Cause::NeedsOrder(target) => vec![KeepOrder(target)],
        Cause::Token(register @ 1..) | Cause::BadFold(register @ 1..) if is_early => {
            vec![Step(register)]
        }
        Cause::Token(0) | Cause::BadFold(0) if evidence.folds_places => vec![Unfold],
        // The token went somewhere that it cannot go, and it is not known whose it was.
        Cause::Token(0) if is_early => vec![StepFirstFold],
        Cause::Appended(word) if evidence.reads_back => vec![GrowAhead(word), AppendInPlace],
        Cause::Appended(_) => vec![AppendInPlace],
        Cause::Conflict(_) if evidence.is_forwarded => vec![ForwardLater],
        Cause::Conflict(_) if evidence.is_predicted || iteration > count / 4 * 3 => Vec::new(),
        Cause::Conflict(word) if evidence.is_scratch => vec![Copy(word), Await(word)],
        Cause::Conflict(word) => vec![Fold(word), Copy(word), Await(word)],
        Cause::Misguessed(register) if is_early => vec![AwaitRegister(register)],
        Cause::Clock if is_early => vec![AwaitClock],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORD: SharedWord = SharedWord {
        address: 9,
        cell: 8,
        class: 0,
    };

    #[test]
    fn each_failure_has_its_remedies() {
        use Remedy::*;
        let at = |iteration| Evidence {
            iteration,
            count: 10_000,
            ..Evidence::default()
        };
        let with = |change: fn(&mut Evidence)| {
            let mut evidence = at(1);
            change(&mut evidence);
            evidence
        };
        let conflict = Cause::Conflict(WORD);
        for (cause, evidence, expected) in [
            (conflict, at(1), vec![Fold(WORD), Copy(WORD), Await(WORD)]),
            (conflict, at(9000), vec![]),
            (
                conflict,
                with(|it| it.is_forwarded = true),
                vec![ForwardLater],
            ),
            (conflict, with(|it| it.is_predicted = true), vec![]),
            (
                conflict,
                with(|it| it.is_scratch = true),
                vec![Copy(WORD), Await(WORD)],
            ),
            (Cause::Token(5), at(0), vec![Step(5)]),
            (Cause::Token(5), at(500), vec![]),
            (Cause::Token(0), at(0), vec![StepFirstFold]),
            (
                Cause::Token(0),
                with(|it| it.folds_places = true),
                vec![Unfold],
            ),
            (Cause::BadFold(0), at(0), vec![]),
            (Cause::NeedsOrder(0), at(9000), vec![KeepOrder(0)]),
            (Cause::Appended(3), at(0), vec![AppendInPlace]),
            (
                Cause::Appended(3),
                with(|it| it.reads_back = true),
                vec![GrowAhead(3), AppendInPlace],
            ),
            (Cause::Misguessed(5), at(0), vec![AwaitRegister(5)]),
            (Cause::Misguessed(5), at(500), vec![]),
            (Cause::Clock, at(0), vec![AwaitClock]),
            (Cause::Entangled, at(0), vec![]),
            (Cause::LeftLoop, at(0), vec![]),
        ] {
            assert_eq!(remedies(cause, evidence), expected, "{cause:?}");
        }
    }

    #[test]
    fn each_failure_has_its_retries() {
        use Retry::*;
        let run = |change: fn(&mut Run)| {
            let mut run = Run::default();
            change(&mut run);
            run
        };
        let (plain, on_gpu) = (Run::default(), run(|it| it.on_gpu = true));
        let (address, class) = (WORD.address, WORD.class);
        for (cause, run, expected) in [
            (Cause::NoArena, on_gpu, vec![GrowRoom, LeaveGpu]),
            (Cause::NoArena, plain, vec![GuessAgain]),
            (
                Cause::Conflict(WORD),
                run(|it| it.met_reading_in_place = Some(false)),
                vec![CopyReads(Some(WORD)), CopyReads(None), GuessAgain],
            ),
            (
                Cause::Conflict(WORD),
                run(|it| it.met_reading_in_place = Some(true)),
                vec![CopyReads(None), GuessAgain],
            ),
            (
                Cause::Conflict(WORD),
                run(|it| it.met_at_scratch = Some(true)),
                vec![
                    RefineMarks { address, class },
                    CopyOnGpu(WORD),
                    LeaveGpu,
                    GuessAgain,
                ],
            ),
            (
                Cause::Conflict(WORD),
                run(|it| it.met_at_scratch = Some(false)),
                vec![RefineMarks { address, class }, CopyOnGpu(WORD), GuessAgain],
            ),
            (
                Cause::Token(5),
                run(|it| it.parked_tails = true),
                vec![LeaveGpu, GuessAgain],
            ),
            (Cause::HostCall, on_gpu, vec![LeaveGpu]),
            (Cause::Strayed, on_gpu, vec![DropWindows]),
            (Cause::NeedsInterpreter, on_gpu, vec![AwaitInterpreter]),
            (Cause::Shared, on_gpu, vec![UseOneDevice]),
            (Cause::Unforeseen(4), plain, vec![AllowWrites(4)]),
            (Cause::Token(5), plain, vec![GuessAgain]),
            (
                Cause::Token(5),
                run(|it| it.was_specialised = true),
                vec![Interpret],
            ),
            (
                Cause::BadFold(5),
                run(|it| it.reordered_sums = true),
                vec![KeepSumsInOrder],
            ),
            (Cause::NotFlat, plain, vec![GuessAgain, LeaveNestWhole]),
            (
                Cause::Untracked { address, class },
                plain,
                vec![TrackMore { address, class }, GuessAgain],
            ),
            (
                Cause::Conflict(WORD),
                run(|it| it.failed_in_inner_phase = true),
                vec![RefineMarks { address, class }, GuessAgain, LeaveNestWhole],
            ),
        ] {
            assert_eq!(retries(cause, run), expected, "{cause:?}");
        }
    }
}
