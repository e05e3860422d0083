//! Clocks, memory and the printed report.

use std::fs;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::support::{Logbook, get};

#[derive(Default)]
pub struct Report {
    pub missed: bool,
}

impl Report {
    pub fn figure(&self, what: &str, value: f64) {
        println!("  {what:52} {value:9.3}");
    }

    pub fn target(&mut self, what: &str, value: f64, at_most: f64) {
        self.missed |= value > at_most;
        println!(
            "  {what:52} {value:9.3}  at most {at_most:.3}{}",
            if value > at_most { "  MISSED" } else { "" }
        );
    }
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The median of 11 requests.
pub fn request_ms(url: &str) -> f64 {
    let load = || assert_eq!(get(url).unwrap().status, 200, "{url}");
    median((0..11).map(|_| seconds(load).1)) * 1000.0
}

/// Seconds until `condition` holds.
pub fn wait_for(mut condition: impl FnMut() -> bool) -> f64 {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(600), "gave up waiting");
        sleep(Duration::from_millis(10));
    }
    start.elapsed().as_secs_f64()
}

/// The wall seconds of a short command.
pub fn wall(command: &mut Command) -> f64 {
    let (status, seconds) =
        seconds(|| command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap());
    assert!(matches!(status.code(), Some(0 | 1)), "{command:?} ended with {status}");
    seconds
}

/// The wall seconds and peak MiB of a long command.
pub fn wall_and_peak(command: &mut Command) -> (f64, f64) {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut peak = 0.0;
    let seconds = wait_for(|| {
        peak = peak_mib(child.id()).unwrap_or(peak);
        child.try_wait().unwrap().is_some()
    });
    assert!(matches!(child.wait().unwrap().code(), Some(0 | 1)), "{command:?} failed");
    (seconds, peak)
}

pub fn peak_mib(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes / 1024.0)
}

/// User and system time so far.
pub fn cpu_seconds(pid: u32) -> f64 {
    seconds_in_stat(pid, 14)
}

/// The same of all the commands that the benchmark has waited for.
pub fn children_cpu_seconds() -> f64 {
    seconds_in_stat(std::process::id(), 16)
}

/// The sum of a field of `/proc/PID/stat` and the next, numbered as in proc(5).
fn seconds_in_stat(pid: u32, field: usize) -> f64 {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    // The second field is the program's name in parentheses, and may hold spaces.
    let from_third = stat.rsplit_once(')').unwrap().1.split_whitespace();
    let times = from_third.skip(field - 3).take(2);
    times.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_PER_SECOND
}

pub fn store_bytes(logbook: &Logbook) -> f64 {
    ["logbook.db", "logbook.db-wal"]
        .iter()
        .filter_map(|name| logbook.path(name).metadata().ok())
        .map(|file| file.len() as f64)
        .sum()
}
