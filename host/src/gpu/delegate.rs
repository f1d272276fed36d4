//! Has another process compile the kernel into the cache. A process cannot safely exit while the
//! driver is compiling in it, so one that we do not own would have to wait for many seconds.

#[cfg(windows)]
mod windows;

use super::DiskCache;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

type MakeCommand = Box<dyn Fn() -> Command + Send + Sync>;

static COMMAND: OnceLock<MakeCommand> = OnceLock::new();

/// Names a command that calls [`finish_compiling`](crate::finish_compiling). Only the first counts.
pub fn delegate_compiling(command: impl Fn() -> Command + Send + Sync + 'static) {
    COMMAND.get_or_init(|| Box::new(command));
}

/// Starts such a command so that it can outlive this process, and nobody waits for it.
pub fn start_compiler(mut command: Command) -> std::io::Result<Child> {
    #[cfg(windows)]
    windows::detach(&mut command);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    command.stderr(Stdio::null()).spawn()
}

#[derive(Clone)]
pub struct Delegate {
    command: &'static MakeCommand,
    is_abandoned: Arc<AtomicBool>,
}

impl Delegate {
    pub fn if_named() -> Option<Self> {
        COMMAND.get().map(|command| Self {
            command,
            is_abandoned: Arc::default(),
        })
    }

    /// Runs the command, and waits until no process is filling the cache. What that leaves out,
    /// the caller compiles itself.
    pub fn fill_cache(&self) -> Result<(), String> {
        let Ok(mut child) = start_compiler((self.command)()) else {
            return Ok(());
        };
        let cache = DiskCache::for_user(());
        while !self.is_abandoned.load(Relaxed) {
            if !matches!(child.try_wait(), Ok(None)) && !cache.is_locked() {
                return Ok(());
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        Err("the kernel was not waited for".to_owned())
    }

    /// Makes [`Self::fill_cache`] fail soon. The other process goes on.
    pub fn abandon(&self) {
        self.is_abandoned.store(true, Relaxed);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn delegate_to(program: &'static str, argument: &'static str) -> Delegate {
        let command: MakeCommand = Box::new(move || {
            let mut command = Command::new(program);
            command.arg(argument);
            command
        });
        Delegate {
            command: Box::leak(Box::new(command)),
            is_abandoned: Arc::default(),
        }
    }

    #[test]
    fn an_abandoned_process_is_not_waited_for() {
        let delegate = delegate_to("sleep", "20");
        std::thread::scope(|scope| {
            let waiter = scope.spawn(|| delegate.fill_cache());
            delegate.abandon();
            assert!(waiter.join().unwrap().is_err());
        });
    }

    #[test]
    fn a_command_that_fails_leaves_the_compiling_to_the_caller() {
        for program in ["false", "no-such-program"] {
            assert_eq!(delegate_to(program, "").fill_cache(), Ok(()));
        }
    }
}
