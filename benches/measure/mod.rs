//! Runs a program, and measures what it used.

use std::io::Read;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

#[allow(dead_code, reason = "each benchmark reads its own part")]
pub struct Run {
    pub cpu: f64,
    pub wall: f64,
    pub megabytes: f64,
    pub output: String,
    pub is_success: bool,
}

/// `None` if the program is missing or fails.
pub fn try_run(command: &mut Command, output: Stdio) -> Option<Run> {
    let start = Instant::now();
    finish(command.stdin(Stdio::null()).stdout(output).spawn().ok()?, start).filter(|run| run.is_success)
}

/// Builds the usual three-bitmask counter of N-Queens, in C.
#[allow(dead_code, reason = "not every benchmark has this peer")]
pub fn queens_baseline() -> Command {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("queens-baseline");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/baseline.c");
    let mut compile = Command::new("cc");
    compile.args(["-O3", "-march=native", "-o"]).arg(&program).arg(source);
    try_run(&mut compile, Stdio::inherit()).expect("cc compiles baseline.c");
    Command::new(program)
}

/// Waits for a program that was started at `start`.
pub fn finish(mut child: Child, start: Instant) -> Option<Run> {
    let mut output = String::new();
    if let Some(mut pipe) = child.stdout.take() {
        pipe.read_to_string(&mut output).ok()?;
    }
    let ended = child.wait4().ok()?;
    let (used, is_success) = (ended.rusage, ended.status.success());
    let (cpu, wall) = ((used.utime + used.stime).as_secs_f64(), start.elapsed().as_secs_f64());
    Some(Run { cpu, wall, megabytes: used.maxrss as f64 / 1e6, output, is_success })
}
