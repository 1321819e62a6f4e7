//! Signal settings, which a process inherits from whatever started it.

use libc::{SIG_DFL, SIG_IGN, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int, sighandler_t};

fn set(signal: c_int, action: sighandler_t) -> sighandler_t {
    // SAFETY: the action is to ignore, the default, or one that was in place before.
    unsafe { libc::signal(signal, action) }
}

/// Lets this process wait for its children, which it cannot while SIGCHLD is ignored.
pub fn keep_child_statuses() {
    set(SIGCHLD, SIG_DFL);
}

/// Lets Ctrl-C and `kill` work on what this process starts, even if it is a background job.
pub fn restore_interrupts() {
    for signal in [SIGINT, SIGQUIT, SIGTERM] {
        set(signal, SIG_DFL);
    }
}

/// Leaves the user's terminal, where Ctrl-C would end a room before it has cleared up.
pub fn leave_terminal() -> std::io::Result<()> {
    rustix::process::setsid()?;
    set(SIGHUP, SIG_DFL);
    Ok(())
}

/// Runs `wait`, and meanwhile leaves Ctrl-C and Ctrl-\ to a child that shares this process's terminal.
pub fn ignoring_keyboard<T>(wait: impl FnOnce() -> T) -> T {
    let before = [SIGINT, SIGQUIT].map(|signal| (signal, set(signal, SIG_IGN)));
    let outcome = wait();
    for (signal, action) in before {
        set(signal, action);
    }
    outcome
}
